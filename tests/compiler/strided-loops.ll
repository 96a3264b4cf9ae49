; A grid-stride loop runs breadth first, so it stays outside the regions. A loop with a step of one is inside a region.
; DEFINE: %{regions} = %compile opt - --passes=classify,prepare,layout,structure,shapes,regions,print-regions --block=64,1,1
; RUN: sed 's/STEP/%%threads/' %s | %{regions} | FileCheck %s
; RUN: sed 's/STEP/1/' %s | %{regions} | FileCheck %s --check-prefix=DEPTH-FIRST
; CHECK: {{^}}region{{$}}
; CHECK-NEXT: {{^}}loop, writes
; CHECK-NEXT: {{^}}  region, writes
; DEPTH-FIRST: {{^}}region, writes
; DEPTH-FIRST-NEXT: ModuleID
declare i32 @__heddle_thread_x()
declare i32 @__heddle_grid_dim_x()
define void @kernel(ptr %out, i32 %n) {
entry:
  %t = call i32 @__heddle_thread_x()
  %blocks = call i32 @__heddle_grid_dim_x()
  %threads = mul i32 %blocks, 64
  br label %loop
loop:
  %i = phi i32 [%t, %entry], [%next, %loop]
  %at = getelementptr i32, ptr %out, i32 %i
  store i32 0, ptr %at
  %next = add i32 %i, STEP
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
