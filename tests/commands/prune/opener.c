/* Opens the library that it is given, and finds a symbol in it. With no argument, it does nothing.
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char** arguments) {
  if (count < 2) return 0;
  void* library = dlopen(arguments[1], RTLD_NOW);
  if (library && dlsym(library, "count")) return 0;
  puts(dlerror());
  return 1;
}
