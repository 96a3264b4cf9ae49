; A lock yields at each iteration, and a loop that tries one slot after another only now and then. A retry with the value
; just seen is lock-free, and a loop whose exit ignores what it reads does not wait.
; DEFINE: %{with} = %compile opt --passes=yields,classify,switch-points - | FileCheck %s --check-prefix
; RUN: sed 's/EXPECTED/0/; s/ADDRESS/%%word/; s/EXIT/%%won/' %s | %{with}=LOCK
; RUN: sed 's/EXPECTED/0/; s/ADDRESS/%%slot/; s/EXIT/%%won/' %s | %{with}=PROBE
; RUN: sed 's/EXPECTED/%%seen/; s/ADDRESS/%%word/; s/EXIT/%%won/' %s | %{with}=NEVER
; RUN: sed 's/EXPECTED/%%seen/; s/ADDRESS/%%slot/; s/EXIT/%%won/' %s | %{with}=PROBE
; RUN: sed 's/EXPECTED/0/; s/ADDRESS/%%word/; s/EXIT/%%last/' %s | %{with}=NEVER
; LOCK-NOT: yield:
; LOCK: call void @__heddle_pause()
; PROBE: icmp ult i32 {{.*}}, 64
; PROBE: yield:
; PROBE: call void @__heddle_pause()
; NEVER-NOT: pause
define void @kernel(ptr %word) {
entry:
  br label %loop
loop:
  %seen = phi i32 [0, %entry], [%old, %loop]
  %i = phi i32 [0, %entry], [%next, %loop]
  %slot = getelementptr i32, ptr %word, i32 %i
  %swap = cmpxchg ptr ADDRESS, i32 EXPECTED, i32 1 monotonic monotonic
  %old = extractvalue {i32, i1} %swap, 0
  %won = extractvalue {i32, i1} %swap, 1
  %next = add i32 %i, 1
  %last = icmp eq i32 %next, 100
  br i1 EXIT, label %done, label %loop
done:
  ret void
}
