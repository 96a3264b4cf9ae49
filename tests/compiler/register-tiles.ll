; A thread's 8 x 8 sums leave their array. With AVX2, the eight that share a uniform factor then make all their
; steps before the next eight make any, and go back at once to their gang's record.
; DEFINE: %{run} = %compile opt --cpu=x86-64-v3 %s --block=64,1,1
; RUN: %{run} --passes=specialise | FileCheck %s --check-prefix=VALUES
; RUN: %{run} --passes=specialise,classify,prepare,plan,layout,locals,structure,shapes,register-tiles \
; RUN:     | FileCheck %s --check-prefix=ORDER
; RUN: %{run} --passes=specialise,%widen | FileCheck %s --check-prefix=WIDE
; VALUES-NOT: alloca
; VALUES-COUNT-64: phi float
; ORDER: [[FIRST:%[^ ]+]] = call float @llvm.fma.f32(float [[X:%[^,]+]],
; ORDER-COUNT-7: call float @llvm.fma.f32(float [[X]],
; ORDER-NOT: @llvm.fma
; ORDER: call float @llvm.fma.f32({{.*}}, float [[FIRST]])
; WIDE: %records = alloca [8 x [{{[0-9]+}} x i8]], align 64
; WIDE-COUNT-57: call <8 x float> @llvm.fma
; WIDE-NOT: @llvm.fma
; WIDE: store <8 x float>
declare i32 @__heddle_thread_x()
declare void @__heddle_barrier()
declare float @llvm.fma.f32(float, float, float)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define void @kernel(ptr %left, ptr %right, ptr %out, i32 %n) {
entry:
  %sums = alloca [64 x float]
  call void @llvm.memset.p0.i64(ptr %sums, i8 0, i64 256, i1 false)
  %t = call i32 @__heddle_thread_x()
  %own = getelementptr float, ptr %right, i32 %t
  br label %turn
turn:
  %k = phi i32 [0, %entry], [%k.next, %turn.end]
  store i32 %k, ptr %own
  call void @__heddle_barrier()
  br label %step
step:
  %p = phi i32 [0, %turn], [%p.next, %step.end]
  br label %cell
cell:
  %c = phi i32 [0, %step], [%c.next, %cell]
  %i = lshr i32 %c, 3
  %j = and i32 %c, 7
  %x.at = getelementptr [8 x float], ptr %left, i32 %p, i32 %i
  %y.at = getelementptr [8 x [64 x float]], ptr %own, i32 %p, i32 %j
  %sum.at = getelementptr float, ptr %sums, i32 %c
  %x = load float, ptr %x.at
  %y = load float, ptr %y.at
  %sum = load float, ptr %sum.at
  %more = call float @llvm.fma.f32(float %x, float %y, float %sum)
  store float %more, ptr %sum.at
  %c.next = add nsw i32 %c, 1
  %c.again = icmp slt i32 %c.next, 64
  br i1 %c.again, label %cell, label %step.end
step.end:
  %p.next = add nsw i32 %p, 1
  %p.again = icmp slt i32 %p.next, 8
  br i1 %p.again, label %step, label %turn.end
turn.end:
  call void @__heddle_barrier()
  %k.next = add nsw i32 %k, 1
  %k.again = icmp slt i32 %k.next, %n
  br i1 %k.again, label %turn, label %write
write:
  %w = phi i32 [0, %turn.end], [%w.next, %write]
  %from = getelementptr float, ptr %sums, i32 %w
  %to = getelementptr [64 x float], ptr %out, i32 %w, i32 %t
  %result = load float, ptr %from
  store float %result, ptr %to
  %w.next = add nsw i32 %w, 1
  %w.again = icmp slt i32 %w.next, 64
  br i1 %w.again, label %write, label %done
done:
  ret void
}
