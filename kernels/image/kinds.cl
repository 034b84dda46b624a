/* A program is for one kind of image, such as IS_2D, and for colours of type T. */

#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif

#if IS_1D
#define IMAGE image1d_t
#elif IS_1D_BUFFER
#define IMAGE image1d_buffer_t
#elif IS_1D_ARRAY
#define IMAGE image1d_array_t
#elif IS_2D && IS_DEPTH
#define IMAGE image2d_depth_t
#elif IS_2D
#define IMAGE image2d_t
#elif IS_2D_ARRAY && IS_DEPTH
#define IMAGE image2d_array_depth_t
#elif IS_2D_ARRAY
#define IMAGE image2d_array_t
#else
#define IMAGE image3d_t
#endif

/* PLACE names the components of a place that are its coordinates. */
#if IS_1D || IS_1D_BUFFER
#define PLACE x
#define SECOND_SIDE 1
#define THIRD_SIDE 1
#elif IS_1D_ARRAY
#define PLACE xy
#define SECOND_SIDE (int)get_image_array_size(image)
#define THIRD_SIDE 1
#elif IS_2D
#define PLACE xy
#define SECOND_SIDE get_image_height(image)
#define THIRD_SIDE 1
#elif IS_2D_ARRAY
#define PLACE xyzw
#define SECOND_SIDE get_image_dim(image).y
#define THIRD_SIDE (int)get_image_array_size(image)
#else
#define PLACE xyzw
#define SECOND_SIDE get_image_dim(image).y
#define THIRD_SIDE get_image_depth(image)
#endif

#if IS_DEPTH
#pragma OPENCL EXTENSION cl_khr_depth_images : enable
#define COLOR T
#else
#define COLOR JOIN(T, 4)
#endif

#define SUFFIX_float f
#define SUFFIX_half h
#define SUFFIX_int i
#define SUFFIX_uint ui
#define READ JOIN(read_image, JOIN(SUFFIX_, T))
#define WRITE JOIN(write_image, JOIN(SUFFIX_, T))
