; An aligned copy moves sixteen bytes at a time, and `if (a ? b : c)` has one branch.
; RUN: %nvptx=peephole | FileCheck %s
; CHECK-COUNT-2: load <4 x i32>
; CHECK-COUNT-2: store <4 x i32>
; CHECK-NOT: br i1
; CHECK: [[CHOSEN:%.*]] = select i1 %a, i1 %b, i1 %c
; CHECK-NEXT: br i1 [[CHOSEN]]
; CHECK-NOT: br i1
define ptx_kernel void @kernel(ptr %to, ptr %from, i1 %a, i1 %b, i1 %c) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 32, i1 false)
  br i1 %a, label %first, label %second
first:
  br i1 %b, label %then, label %done
second:
  br i1 %c, label %then, label %done
then:
  store volatile i32 1, ptr %to
  br label %done
done:
  ret void
}
