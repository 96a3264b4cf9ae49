; Two aligned neighbours make one request, as on a GPU, but only restrict lets the second move past a store.
; DEFINE: %{count} = %compile opt - --passes=qualifiers,isolate,counters --counters | FileCheck %s
; RUN: sed 's/RESTRICT/noalias/' %s | %{count} --check-prefixes=CHECK,ONE
; RUN: sed 's/RESTRICT//' %s | %{count} --check-prefixes=CHECK,TWO
; CHECK: call void @__heddle_count(
; CHECK-NEXT: %x = load
; CHECK: store float %x
; ONE-NOT: call void @__heddle_count(
; TWO: call void @__heddle_count(
; CHECK: %y = load
define void @kernel(ptr RESTRICT %in, ptr %first, ptr %second) {
  %x = load float, ptr %in, align 8
  store float %x, ptr %first
  %next = getelementptr float, ptr %in, i64 1
  %y = load float, ptr %next, align 4
  store float %y, ptr %second
  ret void
}
