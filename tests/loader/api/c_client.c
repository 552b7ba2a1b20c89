/* A C99 program that runs a kernel as late as it can: in an exit handler that was registered before
 * the library was first used. Its argument is a file whose kernel get_variant gives 2. */
#include <gpubin/gpubin.h>
#include <stdio.h>
#include <stdlib.h>

static gpubin_file* file;
static gpubin_device* device;

static void check(gpubin_status status) {
  if (status == GPUBIN_OK) return;
  (void)fputs(gpubin_last_error(), stderr);
  _Exit(2);
}

static void run_kernel(void) {
  gpubin_program* program = NULL;
  gpubin_kernel* kernel = NULL;
  gpubin_buffer* out = NULL;
  gpubin_queue* queue = NULL;
  int variant = 0;
  check(gpubin_program_create(file, device, NULL, &program));
  gpubin_file_release(file);
  check(gpubin_program_get_kernel(program, "get_variant", &kernel));
  gpubin_program_release(program);
  check(gpubin_buffer_allocate(device, sizeof variant, &out));
  check(gpubin_queue_get_default(device, &queue));

  const gpubin_launch_config config = {.struct_size = sizeof config, .grid = {1}, .block = {1}};
  const gpubin_argument argument = {.buffer = out};
  check(gpubin_queue_launch(queue, kernel, &config, &argument, 1, NULL));
  check(gpubin_buffer_read(out, 0, &variant, sizeof variant));
  _Exit(variant == 2 ? 0 : 1);
}

int main(int argc, char** argv) {
  if (argc != 2 || atexit(run_kernel) != 0) return 2;
  check(gpubin_file_open(argv[1], NULL, &file));
  check(gpubin_device_find("host", &device));
  return 3; /* The handler has the last word. */
}
