/* Calls the rocBLAS routine that its argument names, and compares the result with the CPU's. The
 * numbers are small integers, so every order of summing gives the same floats. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The little of HIP's and rocBLAS's headers that this needs. Each function gives 0 on success. */
enum { kHostToDevice = 1, kDeviceToHost = 2, kNotTransposed = 111 };
int hipMalloc(void* address, size_t size);
int hipMemcpy(void* to, const void* from, size_t size, int direction);
int rocblas_create_handle(void** handle);
int rocblas_saxpy(void* handle, int n, const float* alpha, const float* x, int x_step, float* y,
                  int y_step);
int rocblas_sdot(void* handle, int n, const float* x, int x_step, const float* y, int y_step,
                 float* result);
int rocblas_sgemm(void* handle, int a_form, int b_form, int m, int n, int k, const float* alpha,
                  const float* a, int a_rows, const float* b, int b_rows, const float* beta,
                  float* c, int c_rows);

/* None is a multiple of a tile. */
enum { kM = 70, kN = 45, kK = 37, kCount = 5003 };

static void check(int status, const char* call) {
  if (status == 0) return;
  printf("%s gave %d\n", call, status);
  exit(1);
}
#define CHECK(call) check(call, #call)

static float* fill_and_upload(float* values, int period) {
  for (int i = 0; i < kCount; ++i) values[i] = (float)((i * 7 % period) - 4);
  float* on_gpu = NULL;
  CHECK(hipMalloc((void*)&on_gpu, kCount * sizeof(float)));
  CHECK(hipMemcpy(on_gpu, values, kCount * sizeof(float), kHostToDevice));
  return on_gpu;
}

int main(int count, char** arguments) {
  static float a[kCount], b[kCount], expected[kCount], got[kCount];
  const float* a_on_gpu = fill_and_upload(a, 11);
  const float* b_on_gpu = fill_and_upload(b, 13);
  float* c_on_gpu = fill_and_upload(expected, 17);
  const float alpha = 2, beta = -3;
  const char* routine = count == 2 ? arguments[1] : "";
  void* handle = NULL;
  CHECK(rocblas_create_handle(&handle));

  float dot = 0, expected_dot = 0;
  if (strcmp(routine, "saxpy") == 0) {
    CHECK(rocblas_saxpy(handle, kCount, &alpha, a_on_gpu, 1, c_on_gpu, 1));
    for (int i = 0; i < kCount; ++i) expected[i] += alpha * a[i];
  } else if (strcmp(routine, "sdot") == 0) {
    CHECK(rocblas_sdot(handle, kCount, a_on_gpu, 1, b_on_gpu, 1, &dot));
    for (int i = 0; i < kCount; ++i) expected_dot += a[i] * b[i];
  } else if (strcmp(routine, "sgemm") == 0) {
    CHECK(rocblas_sgemm(handle, kNotTransposed, kNotTransposed, kM, kN, kK, &alpha, a_on_gpu, kM,
                        b_on_gpu, kK, &beta, c_on_gpu, kM));
    for (int i = 0; i < kM * kN; ++i) {
      expected[i] *= beta;
      for (int k = 0; k < kK; ++k)
        expected[i] += alpha * a[(i % kM) + (k * kM)] * b[k + (i / kM * kK)];
    }
  } else {
    puts("Give saxpy, sdot or sgemm.");
    return 2;
  }

  CHECK(hipMemcpy(got, c_on_gpu, sizeof got, kDeviceToHost));
  int wrong = dot != expected_dot;
  for (int i = 0; i < kCount; ++i) wrong += got[i] != expected[i];
  printf("%s: %d numbers are wrong\n", routine, wrong);
  return wrong != 0;
}
