/* nvcc's questions about extended lambdas. Clang's types do not tell how a lambda was marked, but their names
 * tell where it stands, and the front end lists the places of the marked ones: see src/frontend/lambdas.c. */
#ifndef HEDDLE_LAMBDAS_H
#define HEDDLE_LAMBDAS_H

#if defined __CUDACC_EXTENDED_LAMBDA__ && __cplusplus >= 201402L
namespace __heddle
{

/* Of a name that ends in "(lambda at FOLDER/FILE:LINE:COLUMN)]", the hash of FILE:LINE. Of any other, 0. */
constexpr unsigned lambda_place(const char *__name)
{
    size_t __end = __builtin_strlen(__name);
    if (__name[__end - 2] != ')')
        return 0;
    while (__end > 0 && __name[__end] != ':')
        __end--;
    size_t __start = __end;
    while (__start > 0 && __name[__start - 1] != '/' &&
           (__start < 11 || __builtin_strncmp(__name + __start - 11, "(lambda at ", 11) != 0))
        __start--;
    unsigned __hash = 5381;
    while (__start < __end)
        __hash = 33 * __hash + (unsigned char)__name[__start++];
    return __hash;
}

template <class Type> constexpr unsigned lambda_place()
{
    return __is_class(Type) ? lambda_place(__PRETTY_FUNCTION__) : 0;
}

template <class Type, unsigned... places> constexpr bool is_lambda_at()
{
    const unsigned __place = lambda_place<Type>(), __places[] = {0, places...};
    for (size_t __i = 1; __i <= sizeof...(places); __i++)
        if (__places[__i] == __place)
            return true;
    return false;
}

} // namespace __heddle

#define __nv_is_extended_device_lambda_closure_type(...) \
    (::__heddle::is_lambda_at<__VA_ARGS__ __HEDDLE_DEVICE_LAMBDAS>())
#define __nv_is_extended_host_device_lambda_closure_type(...) \
    (::__heddle::is_lambda_at<__VA_ARGS__ __HEDDLE_HOST_DEVICE_LAMBDAS>())
#else
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#endif

/* The host always sees the true result type. */
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) \
    __nv_is_extended_device_lambda_closure_type(__VA_ARGS__)

#endif
