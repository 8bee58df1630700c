#include "source/c/cursors.h"

enum { MOST_TYPE_DEPTH = 12 };

bool type_is_reference(CXType type)
{
	enum CXTypeKind kind = clang_getCanonicalType(type).kind;
	return kind == CXType_LValueReference || kind == CXType_RValueReference;
}

const char *standard_name_of(CXType type)
{
	return type.kind == CXType_Record ? standard_name(clang_getTypeDeclaration(type)) : "";
}

static bool is_contiguous_iterator(CXType type);

static bool is_reversed_iterator(CXType type)
{
	if (strcmp(standard_name_of(type), "reverse_iterator") != 0)
		return false;
	CXType base = clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, 0));
	return base.kind == CXType_Pointer || (is_contiguous_iterator(base) && !is_reversed_iterator(base));
}

static bool is_contiguous_iterator(CXType type)
{
	return strcmp(standard_name_of(type), "__normal_iterator") == 0 || is_reversed_iterator(type);
}

static bool is_array(CXType type)
{
	return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
	       type.kind == CXType_VariableArray;
}

CXType target_of(CXType type)
{
	type = clang_getCanonicalType(type);
	if (is_contiguous_iterator(type))
		return target_of(clang_Type_getTemplateArgumentAsType(type, 0));
	return clang_getCanonicalType(is_array(type) ? clang_getArrayElementType(type)
	                                             : clang_getPointeeType(type));
}

static bool is_complex(CXType type)
{
	enum CXTypeKind part =
		strcmp(standard_name_of(type), "complex") == 0
			? clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, 0)).kind
			: CXType_Invalid;
	return type.kind == CXType_Complex || (part >= CXType_Float && part <= CXType_LongDouble);
}

struct value_survey {
	bool is_spoilt, has_constructor, has_default_constructor;
};

static enum CXChildVisitResult survey_member(CXCursor member, CXCursor parent, CXClientData data)
{
	(void)parent;
	struct value_survey *survey = data;
	bool is_open =
		clang_getCXXAccessSpecifier(member) == CX_CXXPublic && !clang_CXXMethod_isDeleted(member);
	survey->is_spoilt |=
		member.kind == CXCursor_CXXBaseSpecifier ||
		(member.kind == CXCursor_Destructor && !(is_open && clang_CXXMethod_isDefaulted(member)));
	survey->has_constructor |= member.kind == CXCursor_Constructor ||
	                           (member.kind == CXCursor_FunctionTemplate &&
	                            clang_getTemplateCursorKind(member) == CXCursor_Constructor);
	survey->has_default_constructor |= is_open && clang_CXXConstructor_isDefaultConstructor(member);
	return CXChildVisit_Continue;
}

static enum CXVisitorResult survey_field(CXCursor field, CXClientData data)
{
	struct value_survey *survey = data;
	struct type value = type_of(clang_getCursorType(field));
	while (value.class == TYPE_ARRAY)
		value = type_target(&value);
	survey->is_spoilt |= value.class == TYPE_OTHER || value.class == TYPE_CLASS;
	return CXVisit_Continue;
}

/** A value that is also made without arguments and copied as its bytes, so that it serves as a struct does.
 */
static bool is_plain_class(CXType type)
{
	static struct u64_map known; // by clang's own pointer
	bool *is = u64_map_get(&known, (uintptr_t)type.data[0]);
	if (is)
		return *is;
	u64_map_put(&known, (uintptr_t)type.data[0], is = keep_new(bool));
	CXCursor class = clang_getTypeDeclaration(type), text = clang_getSpecializedCursorTemplate(class);
	if (cursor_is_system(class) || clang_Cursor_isAnonymous(class) || clang_Type_getSizeOf(type) <= 0)
		return false;
	struct value_survey survey = { 0 };
	clang_visitChildren(class, survey_member, &survey);
	if (!clang_Cursor_isNull(text))
		clang_visitChildren(text, survey_member, &survey);
	clang_Type_visitFields(type, survey_field, &survey);
	return *is = !survey.is_spoilt && survey.has_constructor == survey.has_default_constructor &&
	             type_is_value(type) && !type_hides_copying(type);
}

static enum type_class class_of(CXType type)
{
	if (is_complex(type))
		return TYPE_FLOATING;
	if (type.kind >= CXType_Char_U && type.kind <= CXType_Int128)
		return TYPE_INTEGER;
	switch (type.kind) {
	case CXType_Bool:
		return TYPE_BOOL;
	case CXType_Enum:
		return TYPE_ENUM;
	case CXType_Float:
	case CXType_Double:
	case CXType_LongDouble:
	case CXType_Float128:
		return TYPE_FLOATING;
	case CXType_Pointer:
		return TYPE_POINTER;
	case CXType_Vector:
	case CXType_ExtVector:
		return TYPE_PLAIN;
	case CXType_Record:
		return is_contiguous_iterator(type)                    ? TYPE_POINTER
		       : clang_isPODType(type) || is_plain_class(type) ? TYPE_PLAIN
		                                                       : TYPE_CLASS;
	default:
		return is_array(type) ? TYPE_ARRAY : TYPE_OTHER;
	}
}

struct c_type {
	struct type_details details; // first
	CXType clang;                // canonical
};

CXType clang_type(const struct type *type)
{
	return type->details ? ((const struct c_type *)type->details)->clang : (CXType){ 0 };
}

const struct type_details *details_of(CXType type)
{
	static struct u64_map known; // by clang's own pointer
	struct c_type *found = u64_map_get(&known, (uintptr_t)type.data[0]);
	if (found || type.kind == CXType_Invalid)
		return (struct type_details *)found;
	u64_map_put(&known, (uintptr_t)type.data[0], found = keep_new(struct c_type));
	found->clang = type;
	found->details = (struct type_details){
		.spelling = keep_string(clang_getTypeSpelling(type)),
		.library_name = standard_name_of(type),
		.target = type_of(target_of(type)),
		.alignment = class_of(type) == TYPE_OTHER ? 0 : clang_Type_getAlignOf(type),
		.is_complex = is_complex(type),
		.is_function = type.kind == CXType_FunctionProto,
		.is_iterator = is_contiguous_iterator(type),
		.is_reversed = is_reversed_iterator(type),
	};
	if (is_listed(found->details.library_name, " vector deque list "))
		found->details.argument = type_of(clang_Type_getTemplateArgumentAsType(type, 0));
	return &found->details;
}

struct type type_of(CXType type)
{
	type = type_is_reference(type) ? target_of(type) : clang_getCanonicalType(type);
	enum type_class class = class_of(type);
	long long size = class == TYPE_OTHER ? 0 : clang_Type_getSizeOf(type);
	return (struct type){
		.class = class,
		.size = size > 0 ? size : 0,
		.is_signed = (type.kind >= CXType_Char_S && type.kind <= CXType_Int128) || class == TYPE_ENUM,
		.is_volatile = clang_isVolatileQualifiedType(type) || type.kind == CXType_Atomic,
		.details = details_of(type),
	};
}

struct search {
	bool (*matches)(CXCursor member, void *context);
	void *context;
	unsigned depth;
	bool found;
};

static void search_type(struct search *search, CXType type);

static enum CXChildVisitResult search_member(CXCursor member, CXCursor parent, CXClientData data)
{
	(void)parent;
	struct search *search = data;
	if (member.kind == CXCursor_CXXBaseSpecifier)
		search_type(search, clang_getCursorType(member));
	else
		search->found |= search->matches(member, search->context);
	return CXChildVisit_Continue;
}

static enum CXVisitorResult search_field(CXCursor field, CXClientData search)
{
	search_type(search, clang_getCursorType(field));
	return CXVisit_Continue;
}

static void search_class(struct search *search, CXType type)
{
	if (*standard_name_of(type)) {
		for (int at = 0; at < clang_Type_getNumTemplateArguments(type); at++)
			search_type(search, clang_Type_getTemplateArgumentAsType(type, at));
		return;
	}
	CXCursor class = clang_getTypeDeclaration(type), text = clang_getSpecializedCursorTemplate(class);
	clang_visitChildren(class, search_member, search);
	if (!clang_Cursor_isNull(text))
		clang_visitChildren(text, search_member, search);
	clang_Type_visitFields(type, search_field, search);
}

static void search_type(struct search *search, CXType type)
{
	type = clang_getCanonicalType(type);
	while (is_array(type))
		type = target_of(type);
	if (type.kind != CXType_Record || (search->found |= search->depth > MOST_TYPE_DEPTH))
		return;
	search->depth++;
	search_class(search, type);
	search->depth--;
}

bool type_find_member(CXType type, bool (*matches)(CXCursor member, void *context), void *context)
{
	struct search search = { .matches = matches, .context = context };
	search_type(&search, type);
	return search.found;
}

static bool is_such(CXCursor member, void *is)
{
	return (*(bool (**)(CXCursor))is)(member);
}

static bool has_member(CXType type, bool (*is)(CXCursor member))
{
	return type_find_member(type, is_such, (void *)&is);
}

static enum CXChildVisitResult find_work(CXCursor cursor, CXCursor parent, CXClientData has_body)
{
	*(bool *)has_body |= cursor.kind == CXCursor_CompoundStmt;
	if (parent.kind == CXCursor_CompoundStmt || cursor.kind == CXCursor_CXXTryStmt)
		return cursor.kind == CXCursor_NullStmt ? CXChildVisit_Continue : CXChildVisit_Break;
	return CXChildVisit_Recurse;
}

static bool has_empty_body(CXCursor function)
{
	bool has_body = false;
	function = clang_getCursorDefinition(function);
	return !clang_Cursor_isNull(function) && !clang_visitChildren(function, find_work, &has_body) &&
	       has_body;
}

/** One that may do something. A virtual one may be overridden. */
static bool is_destructor(CXCursor member)
{
	return member.kind == CXCursor_Destructor && !clang_CXXMethod_isDefaulted(member) &&
	       (clang_CXXMethod_isVirtual(member) || !has_empty_body(member));
}

static bool is_allocator(CXCursor member)
{
	return member.kind == CXCursor_CXXMethod && (strstr(cursor_name(member), "operator new") ||
	                                             strstr(cursor_name(member), "operator delete"));
}

static bool is_called_unasked(CXCursor member)
{
	if (!cursor_is_function(member) || clang_CXXMethod_isDefaulted(member))
		return false;
	return member.kind != CXCursor_CXXMethod || is_allocator(member) ||
	       is_listed(cursor_name(member), " operator= operator< operator== operator() ");
}

static bool is_copier(CXCursor member)
{
	return is_called_unasked(member) && (clang_CXXConstructor_isCopyConstructor(member) ||
	                                     clang_CXXConstructor_isMoveConstructor(member) ||
	                                     strcmp(cursor_name(member), "operator=") == 0);
}

static enum CXChildVisitResult find_outside_name(CXCursor cursor, CXCursor parent, CXClientData unused)
{
	(void)parent, (void)unused;
	if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_MemberRefExpr)
		return CXChildVisit_Recurse;
	CXCursor named = clang_getCursorReferenced(cursor);
	bool is_global = clang_Cursor_hasVarDeclGlobalStorage(named) == 1 &&
	                 !clang_isConstQualifiedType(clang_getCursorType(named));
	return is_global || cursor_is_function(named) ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static bool initialises_from_outside(CXCursor member)
{
	if (member.kind == CXCursor_FieldDecl)
		return clang_visitChildren(member, find_outside_name, NULL);
	if (!clang_CXXConstructor_isDefaultConstructor(member) || clang_CXXMethod_isDefaulted(member))
		return false;
	member = clang_getCursorDefinition(member);
	return clang_Cursor_isNull(member) || clang_visitChildren(member, find_outside_name, NULL);
}

bool type_hides_copying(CXType type)
{
	return has_member(type, is_copier);
}

bool type_hides_construction(CXType type)
{
	return has_member(type, initialises_from_outside);
}

static bool keeps_from_clauses(CXCursor member)
{
	if (member.kind == CXCursor_FieldDecl) {
		CXType type = clang_getCanonicalType(clang_getCursorType(member));
		while (is_array(type))
			type = target_of(type);
		return type_is_reference(type) || clang_isConstQualifiedType(type) ||
		       class_of(type) == TYPE_POINTER || *standard_name_of(type);
	}
	bool copies = clang_CXXConstructor_isCopyConstructor(member) ||
	              clang_CXXMethod_isCopyAssignmentOperator(member);
	if (clang_CXXMethod_isVirtual(member) || clang_CXXConstructor_isMoveConstructor(member) ||
	    clang_CXXMethod_isMoveAssignmentOperator(member))
		return true;
	if (!copies || clang_CXXMethod_isDeleted(member) ||
	    clang_getCXXAccessSpecifier(member) != CX_CXXPublic)
		return copies;
	CXCursor definition = clang_getCursorDefinition(member);
	return !clang_CXXMethod_isDefaulted(member) &&
	       (clang_Cursor_isNull(definition) || clang_visitChildren(definition, find_outside_name, NULL));
}

bool type_is_value(CXType type)
{
	return !*standard_name_of(clang_getCanonicalType(type)) && !type_has_destructor(type) &&
	       !type_hides_construction(type) && !has_member(type, keeps_from_clauses);
}

static bool is_reference_field(CXCursor member)
{
	return member.kind == CXCursor_FieldDecl && type_is_reference(clang_getCursorType(member));
}

bool type_may_bind(CXType type)
{
	return *standard_name_of(type) ||
	       !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(clang_getTypeDeclaration(type))) ||
	       has_member(type, is_reference_field);
}

bool type_has_destructor(CXType type)
{
	return has_member(type, is_destructor);
}

bool type_has_allocator(CXType type)
{
	return has_member(type, is_allocator);
}

bool type_is_inert(CXType type)
{
	struct type value = type_of(type);
	if (value.class == TYPE_POINTER)
		return target_of(clang_type(&value)).kind != CXType_FunctionProto &&
		       !has_member(target_of(clang_type(&value)), is_called_unasked);
	if (value.class < TYPE_ARRAY)
		return clang_type(&value).kind != CXType_FunctionProto;
	const char *spelling = keep_string(clang_getTypeSpelling(clang_type(&value)));
	return !strstr(spelling, "(") &&
	       !has_member(clang_type(&value), is_called_unasked); // lambdas and functions
}
