# Turns the two tables of Boost's sobol_table.hpp into C: S. Joe and F. Y. Kuo's polynomials and initial numbers (2008).
s/.* sobol_a\[.*\{/static const unsigned short joe_kuo_polynomials[] = {/
s/.* sobol_minit\[.*\{/static const unsigned short joe_kuo_initials[] = {/
/ joe_kuo_/,/\};/p
