/* Registers the one Rust function, from crates/stickbreak-r, and a check for Ctrl-C. */

#include <stdint.h>

#include <Rinternals.h>
#include <R_ext/Rdynload.h>
#include <R_ext/Utils.h>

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

/* Sys.sleep(0) would do, except on Windows. */
static SEXP check_interrupt(void) {
    R_CheckUserInterrupt();
    return R_NilValue;
}

void R_init_stickbreak(DllInfo *dll) {
    static const R_CallMethodDef methods[] = {
        {"C_call", (DL_FUNC)&call, 7}, {"C_check_interrupt", (DL_FUNC)&check_interrupt, 0}, {NULL, NULL, 0}};
    R_registerRoutines(dll, NULL, methods, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
}
