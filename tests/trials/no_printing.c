/* Without optimisation, LLVM 21's device runtime refers to this function of LLVM's libc for GPUs,
 * which is in no package. The regions of the trials never print. */
#pragma omp begin declare target device_type(nohost)
int vprintf(const char* format, __builtin_va_list arguments) { __builtin_trap(); }
#pragma omp end declare target
