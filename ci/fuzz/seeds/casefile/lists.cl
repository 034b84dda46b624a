/* A licence. */
/*!
[config]
name: lists # a comment
clc_version_min: 1.2
build_options: -DN=4
kernel_name: k
dimensions: 2
global_size: 2 2 0
local_size: 1, 2
[test]
name: "a"
global_offset: 1 0 0
arg_in: 0 buffer float3[1] 1.0f -0x1p-3 \
    nan
arg_in: 1 int2 -1 0xff
arg_in: 2 buffer uchar[4] NULL
arg_out: 3 buffer half[4] repeat 1 inf tolerance 2 ulp
!*/
kernel void k() {}
