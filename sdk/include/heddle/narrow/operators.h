/* The operators of a 16-bit floating type and of its pair: see family.h. */

#define __HEDDLE_ARITHMETIC_OPERATOR(type, sign, function)                               \
    __HEDDLE_NARROW(operator sign, type, (const type &a, const type &b), function(a, b)) \
    __HEDDLE_NARROW(operator sign## =, type &, (type & a, const type &b), a = function(a, b))
#define __HEDDLE_STEP_OPERATOR(type, signs, step)               \
    __HEDDLE_NARROW(operator signs, type &, (type & a), a step) \
    __HEDDLE_ANYWHERE type operator signs(type &a, int)         \
    {                                                           \
        type old = a;                                           \
        signs a;                                                \
        return old;                                             \
    }
#define __HEDDLE_ORDER_OPERATOR(type, sign, function) \
    __HEDDLE_NARROW(operator sign, bool, (const type &a, const type &b), function(a, b))

#define __HEDDLE_OPERATORS(type, suffix, divide, compare, one)           \
    __HEDDLE_ARITHMETIC_OPERATOR(type, +, __hadd##suffix)                \
    __HEDDLE_ARITHMETIC_OPERATOR(type, -, __hsub##suffix)                \
    __HEDDLE_ARITHMETIC_OPERATOR(type, *, __hmul##suffix)                \
    __HEDDLE_ARITHMETIC_OPERATOR(type, /, divide)                        \
    __HEDDLE_STEP_OPERATOR(type, ++, += one)                             \
    __HEDDLE_STEP_OPERATOR(type, --, -= one)                             \
    __HEDDLE_NARROW(operator+, type, (const type &a), a)                 \
    __HEDDLE_NARROW(operator-, type, (const type &a), __hneg##suffix(a)) \
    __HEDDLE_ORDER_OPERATOR(type, ==, compare##eq##suffix)               \
    __HEDDLE_ORDER_OPERATOR(type, !=, compare##neu##suffix)              \
    __HEDDLE_ORDER_OPERATOR(type, <, compare##lt##suffix)                \
    __HEDDLE_ORDER_OPERATOR(type, <=, compare##le##suffix)               \
    __HEDDLE_ORDER_OPERATOR(type, >, compare##gt##suffix)                \
    __HEDDLE_ORDER_OPERATOR(type, >=, compare##ge##suffix)

#ifndef __HEDDLE_NO_OPERATORS
__HEDDLE_OPERATORS(__HEDDLE_ONE, , __hdiv, __h, __HEDDLE_TRUTH(true))
#endif

#ifndef __HEDDLE_NO_PAIR_OPERATORS
__HEDDLE_OPERATORS(__HEDDLE_TWO, 2, __h2div, __hb, __HEDDLE_TWO(__HEDDLE_TRUTH(true), __HEDDLE_TRUTH(true)))
#endif
