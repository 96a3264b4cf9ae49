; Casts neither split a batch nor take sums out of their rows, and a factor that is carried in halves is joined.
; RUN: %opt --passes=tiles --block=32,1,1 | FileCheck %s --implicit-check-not=i16 --implicit-check-not='call void @__heddle_multiply'
; CHECK: {{^}}loop:
; CHECK-NOT: {{ load }}
; CHECK: call void @__heddle_multiply_batch(
; CHECK-NOT: {{ load }}
; CHECK: {{^}}done:
declare <4 x i32> @__heddle_multiply_tiles(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32)
define void @kernel(ptr %out, i32 %count, i32 %a, i32 %b) {
entry:
  %first = bitcast i32 %a to <2 x i16>
  %first.low = extractelement <2 x i16> %first, i32 0
  %first.high = extractelement <2 x i16> %first, i32 1
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %low = phi i16 [%first.low, %entry], [%later.low, %loop]
  %high = phi i16 [%first.high, %entry], [%later.high, %loop]
  %sum = phi i32 [0, %entry], [%d.word, %loop]
  %low.wide = zext i16 %low to i32
  %high.wide = zext i16 %high to i32
  %shifted = shl i32 %high.wide, 16
  %factor = or i32 %shifted, %low.wide
  %d = call <4 x i32> @__heddle_multiply_tiles(i32 -1, i32 0, i32 0, i32 %factor, i32 %b, i32 %b, i32 %sum, i32 0, i32 0, i32 0)
  %d.floats = bitcast <4 x i32> %d to <4 x float>
  %d.float = extractelement <4 x float> %d.floats, i32 0
  %d.word = bitcast float %d.float to i32
  %e = call <4 x i32> @__heddle_multiply_tiles(i32 -1, i32 0, i32 0, i32 %factor, i32 %b, i32 %i, i32 0, i32 0, i32 0, i32 0)
  %e.word = extractelement <4 x i32> %e, i32 0
  %next = add i32 %i, 16
  %later = bitcast i32 %next to <2 x i16>
  %later.low = extractelement <2 x i16> %later, i32 0
  %later.high = extractelement <2 x i16> %later, i32 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  store volatile float %d.float, ptr %out
  store volatile i32 %e.word, ptr %out
  ret void
}
