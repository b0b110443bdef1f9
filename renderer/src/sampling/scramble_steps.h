// The mixing of bits behind all random numbers, written once for one number and for a vector of them. It has
// no guard: scramble.h and sampling/sampler-inl.h each include it inside their namespace, after naming
// `Bits` and `reverse_bits`.

/// Wellons's "lowbias32" mixer.
[[gnu::always_inline]] inline Bits hash(Bits x) {
    x = (x ^ (x >> 16)) * 0x7FEB352DU;
    x = (x ^ (x >> 15)) * 0x846CA68BU;
    return x ^ (x >> 16);
}

/// An Owen scramble of a number whose bits are reversed: each bit is flipped by a hash of those below it
/// (Laine and Karras 2011, in the form of Vegdahl 2021, "Building a better LK hash").
[[gnu::always_inline]] inline Bits scramble_reversed(Bits x, Bits seed) {
    x = x ^ (x * 0x3D20ADEAU);
    x = (x + seed) * ((seed >> 16) | 1U);
    x = x ^ (x * 0x05526C56U);
    return x ^ (x * 0x53A22864U);
}

/// A sample's *reversed index* has its number in the high 24 bits. The low 8 are its pixel's place on the Z
/// curve of a block of 16 x 16 pixels, which share a seed. Both have their bits reversed.
[[gnu::always_inline]] inline Bits place_in_block(Bits reversed_index) { return reversed_index & 0xFFU; }

/// Where in Sobol's sequence a pixel starts, so that the first 2^m samples of any aligned square of 4^k
/// pixels are a (0, m + 2k, 2)-net. This is what Ahmed and Wonka 2020 get by dividing the sequence by the
/// sample count ("Screen-space blue-noise diffusion of Monte Carlo sampling error"), but for all counts at
/// once.
///
/// Read an index as a polynomial in z modulo 2. The digits of its point are its Taylor coefficients at 0 and
/// at 1. A pixel adds the sum of d[k] / q^k, where d[k] is its quadrant at the k-th finest level and q is
/// z^2 + z + 1. Two samples then differ by a function with fewer than m + 2k zeros, so they share fewer
/// digits than that. To 16 digits, 1 / q^k is q^(16 - k).
[[gnu::always_inline]] inline Bits first_index_at(Bits place) {
    const Bits times_q = place & 0xCCU;
    Bits sum = place ^ (times_q >> 1) ^ (times_q >> 2);
    const Bits times_q2 = sum & 0xF0U;
    sum = sum ^ (times_q2 >> 2) ^ (times_q2 >> 4);
    sum = sum ^ (sum << 4) ^ (sum << 8);
    return sum ^ (sum << 8) ^ (sum << 16);
}

/// A sample's index in Sobol's sequence. The seed shuffles the pixels of the block, and the samples of each
/// pixel, lest the points of one seed pair up with those of another.
[[gnu::always_inline]] inline Bits shuffled_index(Bits reversed_index, Bits seed) {
    const Bits mixed = scramble_reversed(place_in_block(reversed_index), seed);
    // The scramble only swaps halves. Two shears let any two quadrants be a half.
    Bits place = place_in_block(mixed);
    place = place ^ ((place >> 1) & (seed >> 8) & 0x55U);
    place = place ^ ((place << 1) & (seed >> 24) & 0xAAU);
    // Sample 0 stays first.
    const Bits own = hash(mixed);
    const Bits number = scramble_reversed(reversed_index & 0xFFFFFF00U, own) ^ scramble_reversed(0U, own);
    return reverse_bits(number) ^ first_index_at(place);
}
