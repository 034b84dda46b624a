#define SIDE 0.25f
#define CENTRE 0.5f
