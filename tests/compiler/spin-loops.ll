; The yield of a loop that spins moves to its header. A poll of shared memory is uniform if the loop writes nothing.
; RUN: sed 's/FLAG/%%shared/' %s | %compile opt - --passes=yields,spin-loops | FileCheck %s --check-prefixes=CHECK,SHARED
; RUN: sed 's/FLAG/%%global/' %s | %compile opt - --passes=yields,spin-loops | FileCheck %s --check-prefixes=CHECK,GLOBAL
; CHECK-NOT: call void @__heddle_yield()
; CHECK: {{^}}loop:
; CHECK-NEXT: call void @__heddle_yield()
; SHARED-NEXT: load atomic i32, ptr %shared unordered
; GLOBAL-NEXT: load atomic i32, ptr %global monotonic
; CHECK-NOT: call void @__heddle_yield()
declare ptr @__heddle_shared()
define void @kernel(ptr %global) {
entry:
  %shared = call ptr @__heddle_shared()
  br label %loop
loop:
  %seen = load atomic i32, ptr FLAG monotonic, align 4
  %again = icmp eq i32 %seen, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}
