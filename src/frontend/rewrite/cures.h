/* The cures that rewrite.c applies. Each checks that the tokens are what it expects, and otherwise does
 * nothing. */
#ifndef HEDDLE_FRONTEND_REWRITE_CURES_H
#define HEDDLE_FRONTEND_REWRITE_CURES_H

#include "frontend/base/words.h"
#include "frontend/rewrite/source.h"

/* A place that an error names: its own, or one in a macro that was expanded there. */
struct fault {
    struct source *source;
    int token;
    const char *name;            /* what the cure's pattern captured from the message */
    struct source *other_source; /* where a note about another declaration points, or NULL */
    int other_token;
    GPtrArray *sources;    /* all that may be edited */
    Words *flags;          /* for clang's next attempt */
    Words *definitions;    /* lines that it reads before the source */
    bool is_macro_use;     /* the fault is within the macro that `token` expands */
    bool in_instantiation; /* of a template */
    bool spares_device;    /* only the host pass has errors */
};

void fault_add_flag(const struct fault *fault, const char *flag);

/* spelling.c: these look through a whole file, as the errors that they cause may be reported anywhere. */
void cure_spaced_chevrons(struct source *source);
void cure_braced_launch(struct source *source);
void cure_untyped_main(struct source *source);
void cure_assembly(struct source *source);
void cure_constant_parameters(struct source *source);

/* declarations.c */
void cure_shared_constructor(const struct fault *fault);
void cure_sized_extern_shared(const struct fault *fault);
void cure_local_device_shared(const struct fault *fault);
void cure_late_alignas(const struct fault *fault);
void cure_initialised_array(const struct fault *fault);
void cure_enum_range(const struct fault *fault);
void cure_constant_real(const struct fault *fault);
void cure_main_parameter(const struct fault *fault);
void cure_own_library_function(const struct fault *fault);
void cure_retired_reference(const struct fault *fault);

/* statements.c */
void cure_narrow_pointer_cast(const struct fault *fault);
void cure_ordered_null(const struct fault *fault);
void cure_missing_result(const struct fault *fault);
void cure_void_arithmetic(const struct fault *fault);
void cure_bypassed_initialisation(const struct fault *fault);
void cure_stray_unroll(const struct fault *fault);
void cure_stray_unroll_macro(const struct fault *fault);
void cure_text_operand(const struct fault *fault);
void cure_variable_rows(const struct fault *fault);

/* templates.c */
void cure_missing_template(const struct fault *fault);
void cure_missing_typename(const struct fault *fault);
void cure_trailing_comma(const struct fault *fault);
void cure_early_check(const struct fault *fault);
void cure_shadowed_parameter(const struct fault *fault);
void cure_late_default(const struct fault *fault);
void cure_late_member_default(const struct fault *fault);
void cure_repeated_default(const struct fault *fault);

/* on_chip.c */
void cure_initialised_on_chip(const struct fault *fault);

/* host_calls.c */
void cure_wrong_side_call(const struct fault *fault);
void cure_reached_host_call(const struct fault *fault);
void cure_maths_argument(const struct fault *fault);

/* spaces.c. The first says whether the declaration has the word, or a macro that holds it. */
bool spaces_says(const struct fault *fault, const struct source *source, int declaration, const char *word);
bool spaces_has_device_overload(const struct fault *fault); /* of the function that it names */
void spaces_add(struct source *source, int declaration, const char *word);
void spaces_put_on_both_sides(struct source *source, int declaration);

void cure_redeclared_space(const struct fault *fault);
void cure_member_space(const struct fault *fault);
void cure_unmarked_definition(const struct fault *fault);
void cure_specialised_space(const struct fault *fault);
void cure_defaulted_space(const struct fault *fault);
void cure_unevaluated_call(const struct fault *fault);
void cure_unmarked_callee(const struct fault *fault);
void cure_unused_call(const struct fault *fault);
void cure_device_body(const struct fault *fault);
void cure_device_address(const struct fault *fault);

#endif
