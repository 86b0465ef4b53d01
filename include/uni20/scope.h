/** @file
 * Scopes. A scope owns tensors, so that one call destroys them all:
 *
 *     uni20_scope_create(&scope);
 *     uni20_einsum_new(stream, &rho, scope, "as,at->st", 2, (uni20_tensor[]){psi,
 * uni20_conj(psi)}); uni20_scope_destroy(scope);
 *
 * Only one thread at a time may use a scope.
 */
#ifndef UNI20_SCOPE_H
#define UNI20_SCOPE_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** The owner of any number of tensors, on any devices. */
typedef struct uni20_scope uni20_scope;

/** Makes an empty scope, which you own until uni20_scope_destroy(). */
uni20_status uni20_scope_create(uni20_scope **scope);

/** Passes a tensor's storage to the scope. Your value becomes a view of it.
 *
 * Returns UNI20_ERROR_NOT_OWNER for a view, and the statuses of uni20_tensor_check(). */
uni20_status uni20_scope_adopt(uni20_scope *scope, uni20_tensor *tensor);

/** Destroys the scope's tensors as uni20_tensor_destroy() does, and then the scope. NULL is
 * ignored. The calling thread does not wait. */
uni20_status uni20_scope_destroy(uni20_scope *scope);

UNI20__END_DECLS

#endif
