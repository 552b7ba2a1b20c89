// A user's harness, one of whose kernels has a bug. failure_test.cpp runs it.
#include <gpubin/testing.hpp>

namespace {

GPUBIN_SUITE_ON_EACH_DEVICE(Harness, KERNELS);

void square_one(const gpubin::Program& program, gpubin::Device device) {
  const gpubin::Buffer<uint32_t> out(device, {0});
  program.kernel("use_scratch").launch({}, 1U, out);
  EXPECT_EQ(out.read().front(), 1U);
}

TEST_P(Harness, Before) { square_one(program(), device()); }
TEST_P(Harness, Faulty) { program().kernel("store_one").launch({}, uint64_t{0x12345678}).wait(); }
TEST_P(Harness, After) { square_one(program(), device()); }

}  // namespace
