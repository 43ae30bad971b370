#include "call.h"

#include <R_ext/Utils.h>
#include <setjmp.h>
#include <stdio.h>

#define MAX_THREADS 1024

typedef struct {
  Call call;
  SEXP (*body)(Call *, SEXP);
  SEXP arguments;
} Frame;

static void out_of_memory(double bytes) {
  char message[128];
  (void)snprintf(message, sizeof message, "cannot allocate %.0f MB of working memory", bytes / 1e6);
  ffi_raise("cvmoments_c_memory", message);
}

static SEXP run_body(void *data) {
  Frame *frame = data;
  return frame->body(&frame->call, frame->arguments);
}

static void release(void *data) {
  arena_release(data);
}

SEXP ffi_call(SEXP (*body)(Call *call, SEXP arguments), SEXP arguments) {
  Frame frame = {{{NULL, out_of_memory, R_CheckUserInterrupt}, PROTECT(R_MakeUnwindCont()), false},
                 body,
                 arguments};
  SEXP result = R_ExecWithCleanup(run_body, &frame, release, &frame.call.arena);
  if (frame.call.interrupted) {
    R_ContinueUnwind(frame.call.unwind);
  }
  UNPROTECT(1);
  return result;
}

static SEXP check_interrupt(void *unused) {
  (void)unused;
  R_CheckUserInterrupt();
  return R_NilValue;
}

static void catch_jump(void *landing, Rboolean jumped) {
  if (jumped) {
    longjmp(*(jmp_buf *)landing, 1);
  }
}

/* R leaves an interrupt, or a time limit, by a jump that must not cross running threads. It is
 * held here, and ffi_call() resumes it. */
static bool interrupted(void *host) {
  Call *call = host;
  jmp_buf landing;
  if (call->interrupted) {
    return true;
  }
  if (setjmp(landing) != 0) {
    call->interrupted = true;
    return true;
  }
  R_UnwindProtect(check_interrupt, NULL, catch_jump, &landing, call->unwind);
  return false;
}

Threads *ffi_threads(Call *call, int count) {
  ffi_require(count >= 1 && count <= MAX_THREADS, "threads");
  return threads_create(&call->arena, count, interrupted, call);
}

SEXP ffi_thread_limit(void) {
  return Rf_ScalarInteger(threads_limit());
}
