/* Loads libraries into the global scope in the order given, and then uses gpubin, comgr and LLVM.
 */
#include <dlfcn.h>
#include <stdio.h>

#define FUNCTION(type, name) (__extension__(type) dlsym(program, name))

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (!dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL)) return puts(dlerror());
  }
  void* program = dlopen(NULL, RTLD_NOW);
  FUNCTION(void (*)(void), "use_gpubin")();

  size_t isa_count = 0;
  if (FUNCTION(int (*)(size_t*), "amd_comgr_get_isa_count")(&isa_count) != 0 || isa_count == 0)
    return 1;
  FUNCTION(void (*)(void*), "LLVMContextDispose")(FUNCTION(void* (*)(void), "LLVMContextCreate")());
  printf("neighbours, ");
  return 0;
}
