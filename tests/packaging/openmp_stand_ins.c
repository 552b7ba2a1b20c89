/* Debian has no OpenMP device runtime for clang 22. These are enough for a region of one thread. */
#pragma omp declare target
int __kmpc_get_hardware_thread_id_in_block(void) {
#ifdef __AMDGPU__
  return __builtin_amdgcn_workitem_id_x();
#else
  return 0;
#endif
}
int __kmpc_target_init(void* env, void* launch) {
  return __kmpc_get_hardware_thread_id_in_block() == 0 ? -1 : 0;
}
void __kmpc_target_deinit(void) {}
#pragma omp end declare target
