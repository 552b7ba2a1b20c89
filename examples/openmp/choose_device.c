/* clang -fopenmp --offload-arch=gfx906 choose_device.c $(pkg-config --cflags --libs gpubin)
 * omp_get_uid_from_device() needs clang 22, which in turn needs OpenMP's runtime for the GPU and
 * ROCm's device libraries. */
#include <gpubin/gpubin.h>
#include <omp.h>
#include <stdio.h>

/* OpenMP's number for a device, or -1. */
static int number_of(const gpubin_device* wanted) {
  for (int number = 0; number < omp_get_num_devices(); ++number) {
    gpubin_device* device = NULL;
    if (gpubin_device_find(omp_get_uid_from_device(number), &device) == GPUBIN_OK &&
        device == wanted)
      return number;
  }
  return -1;
}

int main(void) {
  gpubin_device* device = NULL;
  size_t count = 0;
  if (gpubin_process_get_devices(NULL, &device, 1, &count) != GPUBIN_OK) {
    fprintf(stderr, "%s\n", gpubin_last_error());
    return 1;
  }
  const int number = number_of(device);
  if (number < 0) {
    fprintf(stderr, "OpenMP does not see the GPU that fits\n");
    return 1;
  }

  int value = 20;
#pragma omp target device(number) map(tofrom : value)
  value = (2 * value) + 2;
  printf("device %d gave %d\n", number, value);
  return 0;
}
