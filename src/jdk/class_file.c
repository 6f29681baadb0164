#include "jdk/class_file.h"

#include <string.h>

#include "base/alloc.h"
#include "jdk/archive/symbol.h"

enum tag {
	TAG_UTF8 = 1,
	TAG_INTEGER = 3,
	TAG_FLOAT,
	TAG_LONG,
	TAG_DOUBLE,
	TAG_CLASS,
	TAG_STRING,
	TAG_FIELD,
	TAG_METHOD,
	TAG_INTERFACE_METHOD,
	TAG_NAME_AND_TYPE,
	TAG_METHOD_HANDLE = 15,
	TAG_METHOD_TYPE,
	TAG_DYNAMIC,
	TAG_INVOKE_DYNAMIC,
	TAG_MODULE,
	TAG_PACKAGE,
};

enum { ACC_PUBLIC = 0x1, ACC_PRIVATE = 0x2, ACC_STATIC = 0x8, ACC_STATIC_PHASE = 0x40 };

/* What follows each tag. The text of TAG_UTF8 comes on top. */
static const uint8_t constant_bytes[UINT8_MAX + 1] = {
	[TAG_UTF8] = 2,		  [TAG_INTEGER] = 4,
	[TAG_FLOAT] = 4,	  [TAG_LONG] = 8,
	[TAG_DOUBLE] = 8,	  [TAG_CLASS] = 2,
	[TAG_STRING] = 2,	  [TAG_FIELD] = 4,
	[TAG_METHOD] = 4,	  [TAG_INTERFACE_METHOD] = 4,
	[TAG_NAME_AND_TYPE] = 4,  [TAG_METHOD_HANDLE] = 3,
	[TAG_METHOD_TYPE] = 2,	  [TAG_DYNAMIC] = 4,
	[TAG_INVOKE_DYNAMIC] = 4, [TAG_MODULE] = 2,
	[TAG_PACKAGE] = 2,
};

static uint16_t take_u16(struct class_file *file, uint64_t *offset)
{
	*offset += 2;
	return reader_u16(&file->reader, *offset - 2);
}

/* ClassFileParser::parse_constant_pool_entries() */
static struct error *read_constants(struct class_file *file, uint64_t *offset)
{
	struct reader *reader = &file->reader;

	file->constant_count = take_u16(file, offset);
	file->constants = xcalloc(file->constant_count, sizeof(*file->constants));
	for (size_t index = 1; index < file->constant_count; index++) {
		uint8_t tag = reader_u8(reader, *offset);
		uint64_t size = 1 + constant_bytes[tag];

		if (tag == TAG_UTF8)
			size += reader_u16(reader, *offset + 1);
		if (!reader_bytes(reader, *offset, size))
			break;
		if (!constant_bytes[tag])
			return reader_fail(reader, *offset, "constant %zu has an unknown tag",
					   index);
		file->constants[index] = *offset;
		*offset += size;
		index += tag == TAG_LONG || tag == TAG_DOUBLE; /* These take two indexes. */
	}
	return reader_check(reader, "the constant pool");
}

/* A reader of what follows the tag of a constant. It is empty unless the constant has this tag. */
static struct reader find_constant(const struct class_file *file, size_t index, enum tag tag)
{
	struct reader constant = file->reader;
	uint64_t offset = index < file->constant_count ? file->constants[index] : 0;

	if (!offset || reader_u8(&constant, offset) != tag)
		return (struct reader){ 0 };
	constant.bytes += offset + 1;
	constant.size -= offset + 1;
	return constant;
}

static bool is_text(const struct class_file *file, size_t index, const char *text)
{
	struct reader utf8 = find_constant(file, index, TAG_UTF8);
	size_t length = strlen(text);

	return utf8.size && reader_u16(&utf8, 0) == length &&
	       !memcmp(reader_bytes(&utf8, 2, length), text, length);
}

/* The name in the TAG_CLASS or TAG_MODULE whose index is at `offset`, or NULL. */
static char *name_at(struct class_file *file, uint64_t offset, enum tag tag)
{
	struct reader constant = find_constant(file, reader_u16(&file->reader, offset), tag);
	struct reader utf8 = find_constant(file, reader_u16(&constant, 0), TAG_UTF8);
	size_t length = reader_u16(&utf8, 0);

	return length ? symbol_to_name((const char *)reader_bytes(&utf8, 2, length), length) : NULL;
}

static struct error *read_class_name(struct class_file *file, uint64_t *offset, char **name)
{
	*name = name_at(file, *offset, TAG_CLASS);
	*offset += 2;
	TRY(reader_check(&file->reader, "the list of supertypes"));
	return *name ? NULL
		     : reader_fail(&file->reader, *offset - 2, "the constant is no class name");
}

static struct error *read_supertype(struct class_file *file, uint64_t *offset)
{
	AUTO_FREE char *name = NULL;

	TRY(read_class_name(file, offset, &name));
	strings_add(&file->supertypes, "%s", name);
	return NULL;
}

static struct error *read_names(struct class_file *file, uint64_t *offset)
{
	*offset += 2; /* The access flags. */
	TRY(read_class_name(file, offset, &file->name));
	if (reader_u16(&file->reader, *offset))
		TRY(read_supertype(file, offset));
	else
		*offset += 2;
	for (unsigned interfaces = take_u16(file, offset); interfaces; interfaces--)
		TRY(read_supertype(file, offset));
	return NULL;
}

/* The attribute is { name, flags, version, count }, and then each { module, flags, version }. */
static void read_module(struct class_file *file, uint64_t offset, uint64_t end)
{
	unsigned count = reader_u16(&file->reader, offset + 6);

	file->module.name = name_at(file, offset, TAG_MODULE);
	for (uint64_t at = offset + 8; file->module.name && count && at < end; at += 6, count--) {
		AUTO_FREE char *required = name_at(file, at, TAG_MODULE);

		if (required && !(reader_u16(&file->reader, at + 2) & ACC_STATIC_PHASE))
			strings_add(&file->module.requires, "%s", required);
	}
}

static void read_attributes(struct class_file *file, uint64_t *offset, bool of_class)
{
	struct module_declaration *module = &file->module;

	for (unsigned count = take_u16(file, offset); count; count--) {
		uint64_t size = 6 + (uint64_t)reader_u32(&file->reader, *offset + 2);

		if (!reader_bytes(&file->reader, *offset, size))
			return;
		size_t name = of_class ? reader_u16(&file->reader, *offset) : 0;

		if (name && !module->name && is_text(file, name, "Module"))
			read_module(file, *offset + 6, *offset + size);
		if (name && !module->main_class && is_text(file, name, "ModuleMainClass"))
			module->main_class = name_at(file, *offset + 6, TAG_CLASS);
		*offset += size;
	}
}

/* MethodFinder.findMainMethod() */
static enum main_method judge_main(const struct class_file *file, unsigned access, size_t type)
{
	bool takes_arguments = is_text(file, type, "([Ljava/lang/String;)V");

	if (takes_arguments && (access & ACC_PUBLIC) && (access & ACC_STATIC))
		return MAIN_CLASSIC;
	if ((takes_arguments || is_text(file, type, "()V")) && !(access & ACC_PRIVATE))
		return MAIN_RELAXED;
	return MAIN_NONE;
}

/* The fields or the methods. No field has the descriptor of a main method. */
static void read_members(struct class_file *file, uint64_t *offset)
{
	for (unsigned count = take_u16(file, offset); count; count--) {
		unsigned access = take_u16(file, offset);
		size_t name = take_u16(file, offset);
		size_t type = take_u16(file, offset);
		enum main_method main =
			is_text(file, name, "main") ? judge_main(file, access, type) : MAIN_NONE;

		file->main = max_u64(file->main, main);
		file->has_instance_main |= main && !(access & ACC_STATIC);
		/* InstrumentationImpl.loadClassAndStartAgent() */
		if (is_text(file, name, "premain") && (access & ACC_PUBLIC) &&
		    (access & ACC_STATIC))
			file->has_premain = true;
		read_attributes(file, offset, false);
	}
}

/* ClassFileParser::parse_stream() */
struct error *class_file_init(struct class_file *file, const char *label, const void *bytes,
			      size_t size)
{
	struct reader *reader = &file->reader;
	uint64_t offset = 4;

	*file = (struct class_file){ 0 };
	*reader = (struct reader){ label, bytes, size, .big_endian = true };
	if (reader_u32(reader, 0) != 0xcafebabe)
		return error_input("%s: not a class file", label);
	file->minor = take_u16(file, &offset);
	file->major = take_u16(file, &offset);
	TRY(read_constants(file, &offset));
	TRY(read_names(file, &offset));
	read_members(file, &offset);
	read_members(file, &offset);
	read_attributes(file, &offset, true);
	TRY(reader_check(reader, "the class file"));
	return offset < size ? reader_fail(reader, offset, "bytes follow the class file") : NULL;
}

void class_file_deinit(struct class_file *file)
{
	free(file->name);
	strings_deinit(&file->supertypes);
	free(file->module.name);
	free(file->module.main_class);
	strings_deinit(&file->module.requires);
	free(file->constants);
	free(file->own_bytes);
	*file = (struct class_file){ 0 };
}

bool class_file_refers_to_method(const struct class_file *file, const char *name)
{
	for (size_t index = 1; index < file->constant_count; index++) {
		struct reader method = find_constant(file, index, TAG_METHOD);

		if (!method.size)
			method = find_constant(file, index, TAG_INTERFACE_METHOD);
		struct reader pair = find_constant(file, reader_u16(&method, 2), TAG_NAME_AND_TYPE);

		if (is_text(file, reader_u16(&pair, 0), name))
			return true;
	}
	return false;
}
