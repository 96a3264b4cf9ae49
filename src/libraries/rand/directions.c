/* Beyond Joe and Kuo's table, the primitive polynomials go on in order, with arbitrary initial numbers. */
#include "libraries/rand/directions.h"

#include "joe_kuo.inc"
#include "libraries/support.h"

#include <cuda/curand/philox.h>

/* The first dimension has no row in the tables. */
enum {
    TABLE_DIMENSIONS = COUNT_OF(joe_kuo_polynomials) + 1,
    TABLE_DEGREE = COUNT_OF(joe_kuo_initials) / COUNT_OF(joe_kuo_polynomials),
};

static curandDirectionVectors64_t wide[MAX_DIMENSIONS];
static curandDirectionVectors32_t narrow[MAX_DIMENSIONS];

static int degree_of(unsigned polynomial)
{
    return 31 - __builtin_clz(polynomial);
}

static unsigned power_of_x(unsigned exponent, unsigned modulus)
{
    unsigned power = 1, top = 1U << degree_of(modulus);
    for (int bit = degree_of(exponent); bit >= 0; bit--) {
        unsigned term = exponent >> bit & 1 ? power << 1 : power, product = 0;
        for (unsigned rest = power; rest; rest >>= 1, term <<= 1) {
            term ^= term & top ? modulus : 0;
            product ^= rest & 1 ? term : 0;
        }
        power = product;
    }
    return power;
}

static bool is_primitive(unsigned polynomial)
{
    static const unsigned primes[] = {3, 5, 7, 17, 19, 73, 257}; /* that divide 2^16 - 1 or 2^18 - 1 */
    unsigned order = (1U << degree_of(polynomial)) - 1;
    REQUIRE(__builtin_parity(polynomial) && power_of_x(order, polynomial) == 1, false);
    for (size_t i = 0; i < COUNT_OF(primes); i++)
        REQUIRE(order % primes[i] || power_of_x(order / primes[i], polynomial) != 1, false);
    return true;
}

static unsigned next_polynomial(unsigned dimension, unsigned last)
{
    if (dimension < TABLE_DIMENSIONS)
        return joe_kuo_polynomials[dimension - 1];
    do
        last += 2;
    while (!is_primitive(last));
    return last;
}

static uint64_t initial(unsigned dimension, int index)
{
    if (dimension < TABLE_DIMENSIONS)
        return joe_kuo_initials[(dimension - 1) * TABLE_DEGREE + index];
    return curand_Philox4x32_10(make_uint4(dimension, index, 0, 0), make_uint2(0, 0)).x | 1;
}

static void fill(unsigned long long *vectors, unsigned dimension, unsigned polynomial)
{
    for (int i = 0, degree = degree_of(polynomial); i < 64; i++) {
        if (i < degree || dimension == 0) {
            vectors[i] = (dimension ? initial(dimension, i) : 1) << (63 - i);
            continue;
        }
        vectors[i] = vectors[i - degree] >> degree;
        for (int back = 1; back <= degree; back++)
            vectors[i] ^= polynomial >> (degree - back) & 1 ? vectors[i - back] : 0;
    }
}

curandDirectionVectors64_t *directions_64(unsigned dimensions)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static unsigned done, polynomial = 1;
    HOLD(&lock);
    for (; done < dimensions; done++) {
        if (done > 0)
            polynomial = next_polynomial(done, polynomial);
        fill(wide[done], done, polynomial);
        for (int i = 0; i < 32; i++)
            narrow[done][i] = wide[done][i] >> 32;
    }
    return wide;
}

curandDirectionVectors32_t *directions_32(unsigned dimensions)
{
    directions_64(dimensions);
    return narrow;
}
