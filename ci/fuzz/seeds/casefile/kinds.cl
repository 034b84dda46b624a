/*!
[config]
recorded_on: a device
[test]
name: a
arg_in: 0 struct {1, 2.5 -3}
arg_in: 1 buffer struct[4] repeat 1 2 unset 1-2
arg_out: 1 buffer union[4] oracle
arg_recorded: 1 repeat 0
arg_in: 2 alias 1 offset 16
arg_in: 3 value uchar[3] range 1 1
arg_out: 4 image ushort3 oracle image_width 2 image_array_size 2 image_channel_data_type UNORM_SHORT_565
arg_in: 5 sampler normalized_coords 1 addressing_mode REPEAT filter_mode LINEAR
expect_printf: "# \"\x41\"\n"
[test]
arg_in: 0 buffer struct[4] from "a" 1
arg_in: 1 image half4 uniform 0 1 image_type 3d image_width 2 image_height 1 image_depth 2
arg_in: 2 buffer struct[2] range -1 1e10
arg_in: 3 buffer float[2] unset
!*/
