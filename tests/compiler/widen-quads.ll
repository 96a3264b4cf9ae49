; With AVX2 a thread's four words are transposed within the halves of registers, and a plain copy of them not at all.
; DEFINE: %{widen} = %compile opt --cpu=x86-64-v3 - --block=8,1,1 --disjoint --passes=%widen,clean-up
; RUN: cat %s | %{widen} | FileCheck %s --check-prefix=TURNED
; RUN: sed 's/fadd float %x, %y/bitcast float %x to float/' %s | %{widen} | FileCheck %s --check-prefix=COPIED
; TURNED-COUNT-8: load <4 x
; TURNED: <i32 0, i32 8, i32 1, i32 9, i32 4, i32 12, i32 5, i32 13>
; TURNED-COUNT-4: store <8 x
; COPIED-NOT: <i32 0, i32 8,
; COPIED-COUNT-4: store <8 x
declare i32 @__heddle_thread_x()
define void @kernel(ptr %in, ptr %out) {
  %t = call i32 @__heddle_thread_x()
  %x.from = getelementptr [4 x float], ptr %in, i32 %t
  %y.from = getelementptr float, ptr %x.from, i32 1
  %z.from = getelementptr float, ptr %x.from, i32 2
  %w.from = getelementptr float, ptr %x.from, i32 3
  %x = load float, ptr %x.from
  %y = load float, ptr %y.from
  %z = load float, ptr %z.from
  %w = load float, ptr %w.from
  %first = fadd float %x, %y
  %x.to = getelementptr [4 x float], ptr %out, i32 %t
  %y.to = getelementptr float, ptr %x.to, i32 1
  %z.to = getelementptr float, ptr %x.to, i32 2
  %w.to = getelementptr float, ptr %x.to, i32 3
  store float %first, ptr %x.to
  store float %y, ptr %y.to
  store float %z, ptr %z.to
  store float %w, ptr %w.to
  ret void
}
