; Indices stay scalars with an offset for each thread, and what a whole warp shares is uniform.
; RUN: %opt --passes=classify,prepare,layout,structure,shapes,print-shapes --block=256,1,1 | FileCheck %s
declare i32 @__heddle_thread_x()
declare i32 @__heddle_block_x()
declare i32 @__heddle_lane()
define void @kernel(ptr %data, i32 %n) {
entry:
  %lane_in_warp = call i32 @__heddle_lane()
  %t = call i32 @__heddle_thread_x()
  %b = call i32 @__heddle_block_x()
  %start = shl i32 %b, 8
; CHECK: %i: 1 scalars, offsets 0 1 2 3, by gang
  %i = add i32 %start, %t
; CHECK-NEXT: %warp: uniform, by gang
  %warp = lshr i32 %i, 5
; CHECK-NEXT: %low: constant, offsets 0 1 2 3
  %low = and i32 %i, 31
; CHECK-NEXT: %partner: 1 scalars, offsets 0 -1 2 1, by gang
  %partner = xor i32 %t, 1
; A quarter of a warp shares this, so it is four products and no vector.
; CHECK-NEXT: %row: 1 scalars, offsets 0 0 0 0, by gang
; CHECK-NEXT: %row_start: 4 scalars, by gang
  %row = lshr i32 %t, 3
  %row_start = mul i32 %row, %n
; CHECK-NEXT: %scaled: 2 vectors, by gang
  %scaled = mul i32 %t, %n
; An index may wrap when it is extended. extensions.ll shows what accesses make of that.
; CHECK-NEXT: %moved: 1 scalars, offsets 0 1 2 3
; CHECK-NEXT: %long: 2 vectors
; CHECK-NEXT: %at: 2 vectors
  %moved = add i32 %i, %n
  %long = zext i32 %moved to i64
  %at = getelementptr i32, ptr %data, i64 %long
; CHECK-NEXT: %first_warp: uniform, by gang
; CHECK-NEXT: %inside: 2 vectors
  %first_warp = icmp ult i32 %t, 32
  %inside = icmp slt i32 %i, %n
  store ptr %at, ptr %data
  store i32 %warp, ptr %at
  store i32 %low, ptr %at
  store i32 %partner, ptr %at
  store i32 %row_start, ptr %at
  store i32 %scaled, ptr %at
  store i32 %lane_in_warp, ptr %at
  store i1 %first_warp, ptr %at
  br i1 %inside, label %loop, label %done
; Threads in a loop are at the same iteration, but they leave it at different ones.
; CHECK: %k{{[0-9.]*}}: uniform{{$}}
; CHECK: %next{{.*}}lcssa{{.*}}: 2 vectors
loop:
  %k = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %k, 1
  %more = icmp slt i32 %next, %t
  br i1 %more, label %loop, label %after
after:
  store i32 %next, ptr %at
  br label %done
done:
  ret void
}
