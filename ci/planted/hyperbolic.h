float own_sinh(float x) {
    float up = exp(x);
    float down = 1 / up;
    return 0.5f * (up - down); // here
}

float own_cosh(float x) {
    float up = exp(x);
    return 0.5f * (up + 1 / up);
}
