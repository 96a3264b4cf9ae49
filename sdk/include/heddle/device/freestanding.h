/* What NVRTC predeclares of the C and C++ libraries, in place of the host's headers. Any other name, such as
 * int64_t or std::abs, is the program's to declare. */
#ifndef HEDDLE_DEVICE_FREESTANDING_H
#define HEDDLE_DEVICE_FREESTANDING_H

typedef long clock_t;
typedef __builtin_va_list va_list;

#define va_start(list, last) __builtin_va_start(list, last)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_end(list) __builtin_va_end(list)

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...)                           \
    (static_cast<bool>(__VA_ARGS__) ? (void)0 \
                                    : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

#define __HEDDLE_ALLOCATORS(allocate, release)                              \
    __device__ inline void *operator allocate(size_t bytes)                 \
    {                                                                       \
        return malloc(bytes ? bytes : 1);                                   \
    }                                                                       \
    __device__ inline void operator release(void *memory) noexcept          \
    {                                                                       \
        free(memory);                                                       \
    }                                                                       \
    __device__ inline void operator release(void *memory, size_t) noexcept  \
    {                                                                       \
        free(memory);                                                       \
    }                                                                       \
    __device__ inline void *operator allocate(size_t, void *place) noexcept \
    {                                                                       \
        return place;                                                       \
    }                                                                       \
    __device__ inline void operator release(void *, void *) noexcept        \
    {                                                                       \
    }

__HEDDLE_ALLOCATORS(new, delete)
__HEDDLE_ALLOCATORS(new[], delete[])

__HEDDLE_FUNCTION(abs, float, (float x), fabs(x))
__HEDDLE_FUNCTION(abs, double, (double x), fabs(x))

__HEDDLE_OF_INTEGER(ceil, double)
__HEDDLE_OF_INTEGER(fabs, double)
__HEDDLE_OF_INTEGER(floor, double)
__HEDDLE_OF_INTEGER(nearbyint, double)
__HEDDLE_OF_INTEGER(rint, double)
__HEDDLE_OF_INTEGER(round, double)
__HEDDLE_OF_INTEGER(sqrt, double)
__HEDDLE_OF_INTEGER(trunc, double)

#define __HEDDLE_CLASSIFICATION(name)                              \
    __HEDDLE_FUNCTION(name, bool, (float x), __builtin_##name(x))  \
    __HEDDLE_FUNCTION(name, bool, (double x), __builtin_##name(x)) \
    __HEDDLE_OF_INTEGER(name, bool)

__HEDDLE_CLASSIFICATION(isnan)
__HEDDLE_CLASSIFICATION(isinf)
__HEDDLE_CLASSIFICATION(isfinite)
__HEDDLE_CLASSIFICATION(signbit)

namespace __heddle
{
template <class... Types> struct are_numbers {
    static constexpr bool value = true;
};
template <class First, class... Rest> struct are_numbers<First, Rest...> {
    static constexpr bool value = __is_arithmetic(First) && are_numbers<Rest...>::value;
};
template <class... Types> using promoted = typename only_if<are_numbers<Types...>::value, double>::type;
} // namespace __heddle

/* As in <cmath>, arguments of mixed types become doubles. */
#define __HEDDLE_OF_MIXED(name)                                                                \
    template <class X, class Y> static __HEDDLE_DEVICE __heddle::promoted<X, Y> name(X x, Y y) \
    {                                                                                          \
        return name((double)x, (double)y);                                                     \
    }

__HEDDLE_OF_MIXED(atan2)
__HEDDLE_OF_MIXED(copysign)
__HEDDLE_OF_MIXED(fdim)
__HEDDLE_OF_MIXED(fmax)
__HEDDLE_OF_MIXED(fmin)
__HEDDLE_OF_MIXED(fmod)
__HEDDLE_OF_MIXED(hypot)
__HEDDLE_OF_MIXED(nextafter)
__HEDDLE_OF_MIXED(pow)
__HEDDLE_OF_MIXED(remainder)

template <class X, class Y> static __HEDDLE_DEVICE __heddle::promoted<X, Y> remquo(X x, Y y, int *quotient)
{
    return remquo((double)x, (double)y, quotient);
}

template <class X, class Y, class Z> static __HEDDLE_DEVICE __heddle::promoted<X, Y, Z> fma(X x, Y y, Z z)
{
    return fma((double)x, (double)y, (double)z);
}

namespace std
{

#ifndef __HEDDLE_NO_MOVE_FORWARD
template <class Type> constexpr __remove_reference_t(Type) &&move(Type &&value) noexcept
{
    return static_cast<__remove_reference_t(Type) &&>(value);
}

template <class Type> constexpr Type &&forward(__heddle::as_given<__remove_reference_t(Type)> &value) noexcept
{
    return static_cast<Type &&>(value);
}

template <class Type>
constexpr Type &&forward(__heddle::as_given<__remove_reference_t(Type)> &&value) noexcept
{
    return static_cast<Type &&>(value);
}
#endif

#ifndef __HEDDLE_NO_INITIALIZER_LIST
/* Clang fills in the two members. */
template <class Type> class initializer_list
{
    const Type *__first;
    size_t __count;

  public:
    typedef Type value_type;
    typedef const Type &reference, &const_reference, *iterator, *const_iterator;
    typedef size_t size_type;

    constexpr initializer_list() noexcept : __first(nullptr), __count(0)
    {
    }
    constexpr size_t size() const noexcept
    {
        return __count;
    }
    constexpr const Type *begin() const noexcept
    {
        return __first;
    }
    constexpr const Type *end() const noexcept
    {
        return __first + __count;
    }
};
#endif

} // namespace std

#endif
