/* Trial division: is_prime[i] tells whether from + i is prime. `divisors` holds the primes below 2^16. */

bool divides(uint divisor, uint number) {
#if REAL_IS_FLOAT /* what people write when they distrust % */
    const real quotient = (real)number / (real)divisor;
    return quotient == (real)(uint)quotient;
#else
    return number % divisor == 0;
#endif
}

kernel void trial_division(uint first, uint end, uint from, uint count, global const uint *divisors,
                           uint divisor_count, global uchar *is_prime) {
    if (THIS_ITEM >= count)
        return;
    const uint number = from + THIS_ITEM;
    bool prime = number >= 2;
    for (uint i = 0; prime && i < divisor_count && divisors[i] * divisors[i] <= number; i++)
        prime = !divides(divisors[i], number);
    is_prime[THIS_ITEM] = prime;
}
