# The checker names the script's lines for what the host did, also from another thread and with any path.
# What is never freed is no finding.
# RUN: rm -rf %t && mkdir -p %t/'我的 脚本' && cp %s %t/'我的 脚本/é.py' && cd %t
# RUN: not %heddle check '我的 脚本/é.py' 2>&1 | FileCheck %s
# RUN: not %heddle check python -u '我的 脚本/é.py' 2>&1 | FileCheck %s
# RUN: not %heddle check --json '我的 脚本/é.py' true 2>&1 | grep 'will not write a report over'
from threading import Thread

from cuda.bindings import runtime


def 清空(memory, size):
    # CHECK: the destination of a fill of 65 bytes
    # CHECK-NEXT: --> 我的 脚本/é.py:[[#@LINE+1]], in 清空
    runtime.cudaMemset(memory, 0, size)


# CHECK: ::: 我的 脚本/é.py:[[#@LINE+1]], in <module>
memory = runtime.cudaMalloc(64)[1]
thread = Thread(target=清空, args=(memory, 65))
thread.start()
thread.join()
# CHECK: 1 finding
