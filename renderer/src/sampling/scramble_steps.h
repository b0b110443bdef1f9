// The mixing of bits behind all random numbers, written once for one number and for a vector of them. It has
// no guard: scramble.h and sampling/sampler-inl.h each include it inside their namespace, after naming
// `Bits`.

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
