"""Passes arrays between NumPy and `gpubin run`. Usage: numpy_test.py GPUBIN HOST_KERNELS"""

import os
import subprocess
import sys
import tempfile
import unittest

import numpy as np

GPUBIN, KERNELS = map(os.path.abspath, sys.argv[1:3])


def run(*words):
    return subprocess.run(
        [GPUBIN, "run", KERNELS, "--device", "host", *words],
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )


class NumPyFiles(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def saved(self, argument):
        ran = run("leave_alone", argument, "--output", "out.npy")
        self.assertEqual(ran.returncode, 0, ran.stderr)
        return np.load("out.npy")

    def round_trip(self, array, version=None):
        with open("in.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)
        return self.saved("inout=@in.npy")

    def assert_same(self, got, wanted):
        self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape))
        self.assertEqual(got.tobytes(), wanted.tobytes())

    def assert_refused(self, argument, cause):
        ran = run("leave_alone", argument)
        self.assertEqual(ran.returncode, 2)
        self.assertIn(argument, ran.stderr)
        self.assertIn(cause, ran.stderr)

    def test_every_type_in_either_byte_order(self):
        for code in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]:
            array = np.arange(6).astype(code).reshape(2, 3)
            for order in "<>":
                self.assert_same(self.round_trip(array.astype(order + code)), array)

    def test_every_version_and_shape(self):
        for version in (1, 0), (2, 0), (3, 0):
            for shape in (), (1,), (2, 1, 3):
                array = np.full(shape, 2.5)
                self.assert_same(self.round_trip(array, version), array)
        self.assert_same(self.saved("out:f16:4x8"), np.zeros((4, 8), "f2"))

    def test_a_kernel_gets_a_transposed_array_in_row_major_order(self):
        array = np.arange(24, dtype="i4").reshape(2, 3, 4).T
        np.save("in.npy", array)
        ran = run("copy", "u64=96", "in:i32=@in.npy", "out:i32:24")
        self.assertEqual(ran.stdout.split(), [str(number) for number in array.ravel()])

    def test_booleans_and_complex_numbers(self):
        self.assert_same(self.round_trip(np.array([True, False])), np.array([1, 0], "u1"))
        array = (np.arange(6).reshape(2, 3) * (1 + 2j)).astype("c8").T
        self.assert_same(self.round_trip(array).view("c8")[..., 0], array)

    def test_raw_gives_the_data_without_the_header(self):
        records = np.array([(1, 2.5), (3, 4.5)], dtype=[("a", "i2"), ("b", "f4")])
        np.save("in.npy", records)
        self.assertEqual(self.saved("inout:u8=raw@in.npy").tobytes(), records.tobytes())
        self.assert_refused("in:u8=@in.npy", "records")

    def test_an_expected_output(self):
        np.save("wanted.npy", np.array([[1, 2]], "f4"))
        for given, status in ("1,2", 0), ("1,3", 1):
            ran = run("leave_alone", "inout:f32=" + given, "--expect", "@wanted.npy")
            self.assertEqual(ran.returncode, status, ran.stderr)

    def test_what_would_be_misread_is_refused(self):
        np.save("in.npy", np.arange(4.0))
        self.assert_refused("in:f32=@in.npy", "holds f64, not f32")
        for size, cause in (128 + 24, "does not fit its shape (4)"), (40, "the .npy header"):
            os.truncate("in.npy", size)
            self.assert_refused("in:f64=@in.npy", cause)
        np.savez("in.npz", x=np.arange(4.0))
        self.assert_refused("in:u8=@in.npz", ".npz archive")
        np.save("in.npy", np.array(["text"]))
        self.assert_refused("in:u8=@in.npy", "no type for")

    def test_every_half_is_printed_so_that_it_reads_back(self):
        halves = np.arange(1 << 16).astype("u2").view("f2")
        halves = halves[~np.isnan(halves)]
        np.save("in.npy", halves)
        words = run("leave_alone", "inout=@in.npy").stdout.split()
        self.assert_same(np.array(words, "f8").astype("f2"), halves)
        self.assertEqual(run("leave_alone", "inout:f16=0.1,65504").stdout, "0.1 65504\n")

    def test_text_is_rounded_to_a_half_as_numpy_rounds_it(self):
        random = np.random.default_rng(1)
        numbers = np.append(
            random.normal(size=2000) * 10.0 ** random.integers(-9, 4, 2000), [2049, 2051]
        )
        np.savetxt("in.txt", numbers)
        self.assert_same(self.saved("inout:f16=@in.txt"), numbers.astype("f2"))


unittest.main(argv=sys.argv[:1])
