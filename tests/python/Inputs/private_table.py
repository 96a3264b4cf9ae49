import ctypes

refusal = ctypes.CDLL("libcuda.so.1").cuGetExportTable(ctypes.byref(ctypes.c_void_p()), bytes(16))
print(refusal, ctypes.CDLL("libcudart.so.13").cudaDeviceSynchronize())
