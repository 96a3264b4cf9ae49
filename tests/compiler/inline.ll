; Everything is inlined, even against the source's wish, except recursion, which is then declined.
; RUN: %opt --passes=inline,classify | FileCheck %s --implicit-check-not=@leaf
; CHECK: declined: a call is recursive
; CHECK: define void @kernel
; CHECK: call void @recur(
define internal void @leaf(ptr %p) noinline {
  store volatile i32 1, ptr %p
  ret void
}
define internal void @recur(ptr %p) {
  call void @recur(ptr %p)
  call void @leaf(ptr %p)
  ret void
}
define void @kernel(ptr %p) {
  call void @leaf(ptr %p)
  call void @recur(ptr %p)
  ret void
}
