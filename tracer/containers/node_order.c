#include "tracer/containers/node_order.h"

#include <stddef.h>

void order_init(struct order_node *node, uint64_t serial)
{
	serial = (serial ^ serial >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	serial = (serial ^ serial >> 27) * UINT64_C(0x94d049bb133111eb);
	*node = (struct order_node){ .size = 1, .priority = serial >> 32 };
}

static uint32_t size_of(const struct order_node *node)
{
	return node ? node->size : 0;
}

static struct order_node *with_children(struct order_node *node, struct order_node *left,
                                        struct order_node *right)
{
	*node = (struct order_node){ NULL, left, right, size_of(left) + 1 + size_of(right), node->priority };
	if (left)
		left->parent = node;
	if (right)
		right->parent = node;
	return node;
}

struct order_node *order_join(struct order_node *left, struct order_node *right)
{
	if (!left || !right)
		return left ? left : right;
	if (left->priority > right->priority)
		return with_children(left, left->left, order_join(left->right, right));
	return with_children(right, order_join(left, right->left), right->right);
}

void order_split(struct order_node *root, uint64_t count, struct order_node **left_ret,
                 struct order_node **right_ret)
{
	struct order_node *middle;
	if (!root) {
		*left_ret = *right_ret = NULL;
	} else if (count <= size_of(root->left)) {
		order_split(root->left, count, left_ret, &middle);
		*right_ret = with_children(root, middle, root->right);
	} else {
		order_split(root->right, count - size_of(root->left) - 1, &middle, right_ret);
		*left_ret = with_children(root, root->left, middle);
	}
}

struct order_node *order_remove(struct order_node *node)
{
	struct order_node *root = order_join(node->left, node->right), *parent = node->parent;
	if (root)
		root->parent = parent;
	if (parent)
		*(parent->left == node ? &parent->left : &parent->right) = root;
	for (; parent; parent = parent->parent) {
		parent->size--;
		root = parent;
	}
	return root;
}

uint64_t order_position(struct order_node *node, struct order_node **root_ret)
{
	uint64_t position = size_of(node->left);
	for (; node->parent; node = node->parent)
		if (node == node->parent->right)
			position += size_of(node->parent->left) + 1;
	*root_ret = node;
	return position;
}
