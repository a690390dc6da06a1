/* Registers the one Rust function, from crates/stickbreak-r. */

#include <stdint.h>

#include <Rinternals.h>
#include <R_ext/Rdynload.h>

SEXP savvy_call__ffi(SEXP, SEXP, SEXP, SEXP, SEXP, SEXP, SEXP);

/* R's errors jump, and must not jump over Rust's frames. So savvy returns one, marked in the pointer's lowest bit:
   either a message, or the token of a jump that it has held up, such as an interrupt. */
static SEXP call(SEXP request, SEXP frames, SEXP runs, SEXP points, SEXP wants_page, SEXP shows_progress, SEXP tick) {
    uintptr_t marked = (uintptr_t)savvy_call__ffi(request, frames, runs, points, wants_page, shows_progress, tick);
    SEXP result = (SEXP)(marked & ~(uintptr_t)1);
    if (marked & 1) {
        if (TYPEOF(result) == CHARSXP) {
            Rf_errorcall(R_NilValue, "%s", CHAR(PROTECT(result)));
        }
        R_ContinueUnwind(result);
    }
    return result;
}

void R_init_stickbreak(DllInfo *dll) {
    static const R_CallMethodDef methods[] = {{"C_call", (DL_FUNC)&call, 7}, {NULL, NULL, 0}};
    R_registerRoutines(dll, NULL, methods, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
}
