; RUN: %opt --passes=clean-up | FileCheck %s --implicit-check-not='call void (...) @llvm.fake.use'
; A masked load stays above a store, and takes in the select after it only if none lies between.
; CHECK: %[[OLD:.*]] = call <8 x i32> @llvm.masked.load{{.*}}(ptr %slots, <8 x i1> %mask, <8 x i32> zeroinitializer)
; CHECK-NEXT: call void @llvm.masked.store
; CHECK-NEXT: %[[KEPT:.*]] = select <8 x i1> %mask, <8 x i32> %[[OLD]], <8 x i32> %new
; CHECK-NEXT: %[[MORE:.*]] = call <8 x i32> @llvm.masked.load{{.*}}(ptr %others, <8 x i1> %mask, <8 x i32> %new)
; CHECK-NEXT: mul <8 x i32> %[[KEPT]], %[[MORE]]
define <8 x i32> @kernel(ptr %slots, ptr %others, <8 x i32> %new, <8 x i1> %mask) {
  %old = call <8 x i32> @llvm.masked.load(ptr %slots, <8 x i1> %mask, <8 x i32> zeroinitializer)
  call void @llvm.masked.store(<8 x i32> %new, ptr %slots, <8 x i1> %mask)
  %kept = select <8 x i1> %mask, <8 x i32> %old, <8 x i32> %new
  %other = call <8 x i32> @llvm.masked.load(ptr %others, <8 x i1> %mask, <8 x i32> zeroinitializer)
  %more = select <8 x i1> %mask, <8 x i32> %other, <8 x i32> %new
  %product = mul <8 x i32> %kept, %more
  ret <8 x i32> %product
}
