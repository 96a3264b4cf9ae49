; An argument whose type has a destructor is passed by address, and any other is still copied.
; RUN: %nvptx=scopes | FileCheck %s
; CHECK: define internal void @take(ptr %owner, ptr byval(%struct.Plain) %plain)
; CHECK: call void @take(ptr %owner, ptr byval(%struct.Plain) %plain)
; Covers: objects
%struct.Owner = type { ptr }
%struct.Plain = type { i32 }
define linkonce_odr void @_ZN5OwnerD2Ev(ptr %this) {
  ret void
}
define linkonce_odr void @take(ptr byval(%struct.Owner) %owner, ptr byval(%struct.Plain) %plain) {
  ret void
}
define ptx_kernel void @kernel() {
  %owner = alloca %struct.Owner
  %plain = alloca %struct.Plain
  call void @take(ptr byval(%struct.Owner) %owner, ptr byval(%struct.Plain) %plain)
  call void @_ZN5OwnerD2Ev(ptr %owner)
  ret void
}
