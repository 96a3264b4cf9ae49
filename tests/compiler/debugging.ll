; With -G and a debugger, variables stay in memory, threadIdx is a described local, and nothing is optimised.
; RUN: %opt --passes=debug-variables,optnone --debugger | FileCheck %s
; RUN: %opt --passes=debug-variables | FileCheck %s --check-prefix=ALONE
; CHECK: declined: it was built with -G, and a debugger is attached
; CHECK: Function Attrs: noinline optnone
; CHECK-DAG: #dbg_declare(ptr %threadIdx,
; CHECK-DAG: store ptr %x, ptr @heddle.escaped
; ALONE-NOT: {{declined|threadIdx}}
define void @kernel() "heddle-debug" !dbg !3 {
  %x = alloca i32
  store i32 1, ptr %x
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "x.cu", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "kernel", file: !1, line: 1, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
