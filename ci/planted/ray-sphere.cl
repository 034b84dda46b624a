/*!
# A small sphere seen from far away.
[test]
name: planted
global_size: 64 0 0
arg_out: 0 buffer float[64] oracle tolerance 1e-4 rel
arg_in: 1 buffer float[64] uniform -1e-4 1e-4
arg_in: 2 float 1000
!*/
kernel void planted(global float *out, global const float *aim, float away) {
    size_t i = get_global_id(0);
    float3 direction = normalize((float3)(aim[i], 0.5f * aim[i], 1));
    float3 to_centre = (float3)(0, 0, away);
    float along = dot(direction, to_centre);
    float outside = dot(to_centre, to_centre) - 4;
    float squared_chord = along * along - outside; // here
    out[i] = 2 * sqrt(squared_chord);
}
