; A bounds test gets a version with no masks, and one with. Large arrays that are only written bypass the caches.
; RUN: %opt --passes=%widen,clean-up --block=256,1,1 | FileCheck %s --implicit-check-not=nontemporal --implicit-check-not=gather
; RUN: %opt --passes=%widen,clean-up --block=256,1,1 --disjoint --streaming | FileCheck %s --check-prefix=STREAMS
; RUN: %opt --passes=%widen,clean-up --block=256,1,1 --cpu=x86-64-v3 | FileCheck %s --check-prefix=AVX2
; CHECK: AVX-512: 64 threads at a time
; CHECK-COUNT-4: load <16 x float>
; CHECK-COUNT-4: call <16 x float> @llvm.masked.load
; STREAMS: store <16 x float> {{.*}} !nontemporal
; STREAMS: call void @llvm.x86.sse.sfence()
; AVX2: AVX2: 32 threads at a time
; AVX2: load <8 x float>
declare i32 @__heddle_thread_x()
define void @kernel(ptr %in, ptr %out, i32 %n) {
  %t = call i32 @__heddle_thread_x()
  %inside = icmp slt i32 %t, %n
  br i1 %inside, label %copy, label %done
copy:
  %from = getelementptr float, ptr %in, i32 %t
  %x = load float, ptr %from
  %to = getelementptr float, ptr %out, i32 %t
  store float %x, ptr %to
  br label %done
done:
  ret void
}
