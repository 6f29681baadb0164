/*
 * The length of an x86_64 instruction and the set that it belongs to, by the opcode maps in Intel's
 * manual (volume 2, appendix A). It knows the integer instructions, opcode map 1 in its legacy, VEX
 * and EVEX forms, and APX: far more than adapters use. Of the rest it tells at most the prefix.
 */
#include "cpu/x86_64_isa.h"

/*
 * What follows each opcode:
 *   .  nothing      m  ModRM          b  imm8          B  ModRM and imm8
 *   w  imm16        z  imm16 or 32    d  rel32         Z  ModRM and imm16 or 32
 *   q  imm16, 32 or 64                a  a 64-bit address
 *   g  ModRM, and an immediate if that makes it `test`
 *   M  as B or Z, but only ModRM /0 is known, since the others are of XOP and RTM
 * and the other bytes:
 *   p  a prefix     r  REX            e  an escape     -  not known
 */
static const char map_0[] = "mmmmbz--mmmmbz-e"
			    "mmmmbz--mmmmbz--"
			    "mmmmbzp-mmmmbzp-"
			    "mmmmbzp-mmmmbzp-"
			    "rrrrrrrrrrrrrrrr"
			    "................"
			    "--emppppzZbB----"
			    "bbbbbbbbbbbbbbbb"
			    "BZ-Bmmmmmmmm-m-M"
			    "..........--..--"
			    "aaaa....bz......"
			    "bbbbbbbbqqqqqqqq"
			    "BBw.eeMM-.--.b--"
			    "mmmm-e----------"
			    "bbbb----dd-b----"
			    "p-pp..gg..--..mm";

/* After 0F. An `s` is a vector instruction, which has ModRM, and an `S` has an imm8 too. */
static const char map_1[] = "-----.-----.-m--"
			    "ssssssssm------m"
			    "--------ssssssss"
			    "-.--------------"
			    "mmmmmmmmmmmmmmmm"
			    "ssssssssssssssss"
			    "ssssssssssssssss"
			    "SSSSsss.----ssss"
			    "dddddddddddddddd"
			    "mmmmmmmmmmmmmmmm"
			    "--.mBm-----mBmmm"
			    "mm-m--mmm-Bmmmmm"
			    "mmSmSSS-........"
			    "ssssssssssssssss"
			    "ssssssssssssssss"
			    "sssssssssssssss-";

enum {
	MOST_BYTES = 15,
	REX_W = 8,
	UD2 = 0x0b,
	VZEROUPPER = 0x77,
};

/* In the order of VEX's field `pp`. */
enum simd_prefix { PREFIX_NONE, PREFIX_66, PREFIX_F3, PREFIX_F2 };

struct prefixes {
	enum simd_prefix simd;
	bool narrow, wide; /* The operand has 16 or 64 bits. */
};

/* With its SIB byte and its displacement. */
static inline unsigned modrm_length(const uint8_t *modrm)
{
	unsigned mod = *modrm >> 6, rm = *modrm & 7;

	if (mod == 3)
		return 1;
	if (mod)
		return 1 + (rm == 4) + (mod == 1 ? 1 : 4);
	return rm == 4 ? 2 + 4 * ((modrm[1] & 7) == 5) : 1 + 4 * (rm == 5);
}

/* From the opcode on; 0 if the opcode is not known. */
static inline unsigned opcode_length(char form, const uint8_t *opcode, struct prefixes prefixes)
{
	unsigned full = prefixes.narrow && !prefixes.wide ? 2 : 4;
	unsigned immediate = *opcode & 1 ? full : 1, extension = opcode[1] >> 3 & 7;

	switch (form) {
	case '.':
		return 1;
	case 'm':
	case 's':
		return 1 + modrm_length(opcode + 1);
	case 'B':
	case 'S':
		return 2 + modrm_length(opcode + 1);
	case 'Z':
		return 1 + modrm_length(opcode + 1) + full;
	case 'g':
		return 1 + modrm_length(opcode + 1) + (extension < 2 ? immediate : 0);
	case 'M':
		return extension ? 0
				 : 1 + modrm_length(opcode + 1) + (*opcode == 0x8f ? 0 : immediate);
	case 'b':
		return 2;
	case 'w':
		return 3;
	case 'd':
		return prefixes.narrow ? 0 : 5;
	case 'z':
		return 1 + full;
	case 'q':
		return 1 + (prefixes.wide ? 8 : full);
	case 'a':
		return 9;
	default:
		return 0;
	}
}

/* `lead` bytes came before an opcode of that length. */
static struct instruction instruction_of(unsigned lead, unsigned length, uint64_t needs)
{
	return (struct instruction){ length ? lead + length : 0, .needs = needs };
}

static struct instruction decode_map_1(unsigned lead, const uint8_t *opcode,
				       struct prefixes prefixes, uint64_t needs)
{
	enum simd_prefix simd = prefixes.simd;
	unsigned extension = opcode[1] >> 3 & 7;

	switch (*opcode) {
	case UD2:
		return (struct instruction){ lead + 1, .traps = true, .needs = needs };
	case 0x12: /* movddup, movsldup and movshdup */
	case 0x16:
		needs |= simd >= PREFIX_F3 ? SSE3 : 0;
		break;
	case 0x2b: /* With these prefixes it is AMD's SSE4a. */
		if (simd >= PREFIX_F3)
			return (struct instruction){ .needs = needs };
		break;
	case 0x7c: /* hadd, hsub, addsub and lddqu */
	case 0x7d:
	case 0xd0:
	case 0xf0:
		needs |= SSE3;
		break;
	case 0xae: /* Only fxsave, fxrstor, ldmxcsr, stmxcsr and the fences are in every processor.
		    */
		if (simd || (opcode[1] >= 0xc0 ? extension < 5 : extension > 3))
			return (struct instruction){ .needs = needs };
		break;
	case 0xb8:
		needs |= POPCNT;
		break;
	case 0xbc: /* tzcnt and lzcnt; an older processor takes them for bsf and bsr. */
	case 0xbd:
		needs |= simd != PREFIX_F3 ? 0 : *opcode == 0xbc ? BMI1 : LZCNT;
		break;
	}
	return instruction_of(lead, opcode_length(map_1[*opcode], opcode, prefixes), needs);
}

static bool is_vector(uint8_t opcode)
{
	return map_1[opcode] == 's' || map_1[opcode] == 'S';
}

/* The integer instructions of map 1, but for moves and conversions, came to ymm only with AVX2. */
static bool is_packed_integer(uint8_t opcode, enum simd_prefix simd)
{
	if (opcode == 0x70)
		return true;
	return simd == PREFIX_66 &&
	       ((opcode >= 0x60 && opcode <= 0x76 && opcode != 0x6f) ||
		(opcode >= 0xd1 && opcode != 0xe6 && opcode != 0xe7 && opcode != 0xf0));
}

/* C5 has one more byte and means map 1; C4 has two. The last ends with the fields L and pp. */
static struct instruction decode_vex(const uint8_t *vex)
{
	unsigned lead = *vex == 0xc5 ? 2 : 3, map = *vex == 0xc5 ? 1 : vex[1] & 0x1f;
	const uint8_t *opcode = vex + lead;
	bool is_ymm = opcode[-1] & 4;

	/* BMI has a VEX prefix, but needs no AVX. */
	if (map != 1)
		return (struct instruction){ .needs = (map == 2 || map == 3) && *opcode < 0xf0
							      ? AVX
							      : 0 };
	if (*opcode == VZEROUPPER)
		return instruction_of(lead, 1, AVX);
	/* The instructions for AVX-512's mask registers. */
	if ((*opcode >= 0x41 && *opcode <= 0x4b) || (*opcode >= 0x90 && *opcode <= 0x99))
		return instruction_of(lead, 1 + modrm_length(opcode + 1), AVX512F);
	if (!is_vector(*opcode) && *opcode != 0xae)
		return (struct instruction){ .needs = AVX };
	return instruction_of(lead, opcode_length(map_1[*opcode], opcode, (struct prefixes){ 0 }),
			      is_ymm && is_packed_integer(*opcode, opcode[-1] & 3) ? AVX2 : AVX);
}

/*
 * All of map 1 is in x86-64-v4, for which AVX512F stands here. APX adds map 4, and two bits for its
 * registers that used to be constant.
 */
static struct instruction decode_evex(const uint8_t *evex)
{
	enum { LEAD = 4 };
	const uint8_t *opcode = evex + LEAD;
	unsigned map = evex[1] & 7;
	uint64_t registers = evex[1] & 8 || !(evex[2] & 4) ? APX : 0;
	struct prefixes prefixes = { .narrow = (evex[2] & 3) == PREFIX_66, .wide = evex[2] >> 7 };

	/* These opcodes of map 4 have the operands that they have in map 0. push2 is among them. */
	if (map == 4 && ((*opcode < 0x40 && (*opcode & 7) < 4) || *opcode == 0x81 ||
			 *opcode == 0x83 || *opcode == 0x8f || *opcode == 0xff))
		return instruction_of(LEAD, opcode_length(map_0[*opcode], opcode, prefixes), APX);
	if (map == 4)
		return (struct instruction){ .needs = APX };
	if (map != 1 || !is_vector(*opcode))
		return (struct instruction){ .needs = map ? AVX512F | registers : 0 };
	return instruction_of(LEAD, opcode_length(map_1[*opcode], opcode, prefixes),
			      AVX512F | registers);
}

/* APX's REX2 has the bit for map 1, and W. */
static struct instruction decode_rex2(unsigned lead, const uint8_t *rex2, struct prefixes prefixes)
{
	const uint8_t *opcode = rex2 + 2;

	prefixes.wide = rex2[1] & REX_W;
	if (rex2[1] & 0x80)
		return decode_map_1(lead + 2, opcode, prefixes, APX);
	return instruction_of(lead + 2, opcode_length(map_0[*opcode], opcode, prefixes), APX);
}

struct instruction x86_64_decode(const uint8_t *code)
{
	struct prefixes prefixes = { 0 };
	unsigned lead = 0;

	for (; map_0[code[lead]] == 'p'; lead++) {
		if (lead == MOST_BYTES - 1 || code[lead] == 0x67)
			return (struct instruction){ 0 };
		prefixes.narrow |= code[lead] == 0x66;
		prefixes.simd = code[lead] == 0xf2   ? PREFIX_F2
				: code[lead] == 0xf3 ? PREFIX_F3
						     : prefixes.simd ?: code[lead] == 0x66;
	}
	if (map_0[code[lead]] == 'r')
		prefixes.wide = code[lead++] & REX_W;
	const uint8_t *opcode = code + lead;

	if (map_0[*opcode] == 'm') /* Most are; this spares them the switch. */
		return instruction_of(lead, 1 + modrm_length(opcode + 1), 0);
	if (map_0[*opcode] != 'e')
		return instruction_of(lead, opcode_length(map_0[*opcode], opcode, prefixes), 0);
	if (*opcode == 0x0f)
		return decode_map_1(lead + 1, opcode + 1, prefixes, 0);
	if (*opcode == 0xd5)
		return decode_rex2(lead, opcode, prefixes);
	if (lead)
		return (struct instruction){ 0 };
	return *opcode == 0x62 ? decode_evex(opcode) : decode_vex(opcode);
}
