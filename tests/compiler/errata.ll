; RUN: %opt --passes=errata | FileCheck %s
; RUN: %opt --passes=errata | llc -mtriple=x86_64 -mcpu=x86-64-v4 | FileCheck %s --check-prefix=CODE

; A mask is never shuffled with constants, which x86's back end can get wrong.
; CHECK: and <4 x i1> %{{.*}}, <i1 true, i1 true, i1 false, i1 false>
; CHECK-NEXT: or <4 x i1> %{{.*}}, <i1 false, i1 false, i1 false, i1 true>
define void @kernel(ptr %out, <4 x i1> %mask) {
  %mixed = shufflevector <4 x i1> %mask, <4 x i1> <i1 poison, i1 poison, i1 false, i1 true>, <4 x i32> <i32 0, i32 1, i32 6, i32 7>
  store <4 x i1> %mixed, ptr %out
  ret void
}

; CHECK-LABEL: @single_lane
; CHECK: %[[LANE:.*]] = extractelement <4 x i16> %narrow, i32 2
; CHECK-NEXT: %[[PLACE:.*]] = getelementptr i8, ptr %out, i64 4
; CHECK-NEXT: store i16 %[[LANE]], ptr %[[PLACE]]
; CHECK-NEXT: @llvm.masked.store{{.*}} <i1 true, i1 false, i1 true, i1 false>
define void @single_lane(ptr %out, ptr %other, <4 x i32> %wide) {
  %narrow = trunc <4 x i32> %wide to <4 x i16>
  call void @llvm.masked.store(<4 x i16> %narrow, ptr %out, <4 x i1> <i1 false, i1 false, i1 true, i1 false>)
  call void @llvm.masked.store(<4 x i16> %narrow, ptr %other, <4 x i1> <i1 true, i1 false, i1 true, i1 false>)
  ret void
}

; No mask is made of the signs in a short register.
; CODE-LABEL: signs:
; CODE-NOT: vpmov{{[bdq]}}2m
; CODE: ret
define void @signs(ptr %out, <16 x i32> %values, <16 x i8> %odd, <16 x i8> %negative, <16 x i8> %natural) {
  %first = trunc <16 x i8> %odd to <16 x i1>
  %second = icmp slt <16 x i8> %negative, zeroinitializer
  %third = icmp sgt <16 x i8> %natural, splat (i8 -1)
  call void @llvm.masked.store(<16 x i32> %values, ptr %out, <16 x i1> %first)
  call void @llvm.masked.store(<16 x i32> %values, ptr %out, <16 x i1> %second)
  call void @llvm.masked.store(<16 x i32> %values, ptr %out, <16 x i1> %third)
  ret void
}

; A vpternlog has no mask.
; CODE-LABEL: blends:
; CODE-COUNT-2: vpternlogd {{.*}}, %zmm{{[0-9]+}} #
define <16 x i32> @blends(<16 x i32> %x, <16 x i32> %y, <16 x float> %size, <16 x float> %sign, i16 %bits) {
  %mask = bitcast i16 %bits to <16 x i1>
  %low = and <16 x i32> %x, splat (i32 4095)
  %high = and <16 x i32> %y, splat (i32 -4096)
  %blend = or <16 x i32> %low, %high
  %first = select <16 x i1> %mask, <16 x i32> %blend, <16 x i32> %x
  %signed = call <16 x float> @llvm.copysign(<16 x float> %size, <16 x float> %sign)
  %new = bitcast <16 x float> %signed to <16 x i32>
  %old = bitcast <16 x float> %size to <16 x i32>
  %second = select <16 x i1> %mask, <16 x i32> %new, <16 x i32> %old
  %product = mul <16 x i32> %first, %second
  ret <16 x i32> %product
}

; The back end would widen the mask with a narrower move, which a spill can lose.
; CODE-LABEL: eight_bytes:
; CODE-NOT: kmovb %k{{.}}, %k
; CODE: ret
define void @eight_bytes(ptr %bytes, <16 x i32> %values, <8 x i8> %new, ptr %old) {
  %all = icmp eq <16 x i32> %values, zeroinitializer
  %half = shufflevector <16 x i1> %all, <16 x i1> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  br label %next
next:
  %read = call <8 x i8> @llvm.masked.load(ptr %bytes, <8 x i1> %half, <8 x i8> zeroinitializer)
  call void @llvm.masked.store(<8 x i8> %new, ptr %bytes, <8 x i1> %half)
  store <8 x i8> %read, ptr %old
  store volatile <16 x i1> %all, ptr %old
  ret void
}
