// source/facts/order_lister.h: what order_statements.c and order_variables.c share.
#pragma once

#include "source/facts/order.h"

struct lister {
	struct study *study;
	struct order_facts *facts;
	node_list parts;        // statements, and before each the expressions that are hoisted from it
	struct u64_map indices; // by part, its statement in the facts
	struct u64_map callees; // by function, an index from 1
	VEC(const struct variable *) variables; // those of the facts
};

// order_statements.c
/** Of the statement that holds the node; the header's if none does. */
statement_set statement_bit(const struct lister *lister, const struct node *node);
/** An enum statement_trait, or 0 for a call that does no harm. */
uint32_t library_trait(const struct node *call);
/** Also one that declares a type, of which the tree keeps nothing. */
bool is_declaration_statement(const struct node *part);
bool really_writes(const struct touch *touch);
/** Adds the node's weight, traits and callees to that statement. */
void survey_statement(struct lister *lister, size_t index, struct expression at);

// order_fortran.c
uint32_t fortran_trait(const struct node *call);
/** After the header. Each range is whole lines. False if the body cannot be cut. */
bool add_fortran_statements(struct lister *lister);

// order_variables.c
/** After the rows. */
void describe_variables(struct lister *lister);
