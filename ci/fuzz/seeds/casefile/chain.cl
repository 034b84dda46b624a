/*!
[test]
name: first
kernel_name: k
arg_in: 0 buffer double[8] uniform -1 1e3
arg_out: 0 buffer double[8] oracle tolerance 1e-6 rel
arg_in: 1 buffer long[3] range -5 2
arg_in: 2 local float[16]
[test]
reference_kernel: twin
expect_test_fail: true
arg_in: 0 buffer double2[4] from "first" 0
arg_in: 1 buffer ushort[2] random
arg_out: 2 buffer float[2] file "a b.npy" tolerance 0.5
!*/
