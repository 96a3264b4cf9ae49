; Counters that the kernel only adds to are summed in a cache. Once it reads them too, each thread takes the lock.
; RUN: sed 's/SOURCE/%%keys/' %s > %t.ll && %compile opt %t.ll --passes=%widen --block=64,1,1 --disjoint | FileCheck %s
; RUN: sed 's/SOURCE/%%bins/' %s > %t.ll && %compile opt %t.ll --passes=%widen --block=64,1,1 --disjoint \
; RUN:     | FileCheck %s --check-prefix=READ --implicit-check-not=cache
; CHECK: %cache = alloca
; CHECK: write_back:
; READ: an access is made for one thread at a time
declare i32 @__heddle_thread_x()
define void @kernel(ptr %keys, ptr %bins) {
  %t = call i32 @__heddle_thread_x()
  %own = getelementptr i32, ptr SOURCE, i32 %t
  %key = load i32, ptr %own
  %bin = getelementptr i32, ptr %bins, i32 %key
  atomicrmw add ptr %bin, i32 1 monotonic
  ret void
}
