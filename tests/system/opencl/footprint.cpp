// Oclgrind plugin: records the global memory that each kernel launch really touches.
// Build: g++ -std=c++17 -O2 -fPIC -shared -fno-rtti -DCL_TARGET_OPENCL_VERSION=300 -isystem "$(llvm-config-14
// --includedir)" footprint.cpp -o libfootprint.so -loclgrind -lLLVM-14 Run:   FOOTPRINT_OUT=out.jsonl
// oclgrind --build-options -cl-opt-disable --plugins ./libfootprint.so PROGRAM
//
// One JSON line per launch is appended to $FOOTPRINT_OUT (default: stderr):
//   {"kernel","dim","offset","global","local","conflict","stray",
//    "args":[{"index","name","buffer","base","read","write","atomic","conflict","out_of_bounds"}]}
// With FOOTPRINT_GROUPS=1 the line also has "groups":[{"id":[x,y,z],"args":[{"index","read","write"}]}].
//
// - Ranges are merged, half-open, in bytes, relative to the pointer the kernel received.
// - "buffer" numbers the allocations of a launch; "base" is the argument's offset in it (sub-buffers).
//   Accesses are known by allocation only, so arguments with the same "buffer" show the same accesses.
// - "conflict": one work-group writes a byte that another reads or writes. Atomics count as both
//   a read and a write (a failed compare-exchange only as a read).
// - "stray" counts accesses to global memory behind no buffer argument (images, program-scope data).
// - "out_of_bounds" refers to the allocation. A negative index lands on the allocation before it, so it
//   shows up as "stray" or as another argument's "out_of_bounds": a test should check both.
// - Without -cl-opt-disable the result is that of the optimised kernel, which may load less.

#include <algorithm>
#include <mutex>
#include <string>

#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>

#include <llvm/IR/Argument.h>

namespace
{
using namespace oclgrind;

// A set of bytes. Appends are cheap; merge() sorts and joins.
struct Ranges {
	std::vector<std::pair<int64_t, int64_t>> v;
	size_t mergeAt = 4096;

	void add(int64_t lo, int64_t hi)
	{
		if (!v.empty() && lo >= v.back().first && lo <= v.back().second) {
			v.back().second = std::max(v.back().second, hi);
			return;
		}
		v.emplace_back(lo, hi);
		if (v.size() >= mergeAt)
			merge();
	}
	void add(const Ranges &other)
	{
		for (auto [lo, hi] : other.v)
			add(lo, hi);
	}
	void merge()
	{
		std::sort(v.begin(), v.end());
		size_t n = 0;
		for (auto r : v) {
			if (n && r.first <= v[n - 1].second)
				v[n - 1].second = std::max(v[n - 1].second, r.second);
			else
				v[n++] = r;
		}
		v.resize(n);
		mergeAt = 2 * n + 4096;
	}
};

struct Use {
	Ranges read, write;
	bool atomic = false;
};
struct Group {
	Size3 id;
	std::vector<Use> use;
	size_t stray = 0;
};
struct Arg {
	unsigned index;
	std::string name;
	size_t slot;
	int64_t base;
};
struct Allocation {
	size_t id;
	int64_t size;
};

// A worker thread runs one work-group at a time, from start to end.
thread_local Group current;

const char *flag(bool b)
{
	return b ? "true" : "false";
}

std::string triple(Size3 s)
{
	return '[' + std::to_string(s.x) + ',' + std::to_string(s.y) + ',' + std::to_string(s.z) + ']';
}

void print(std::ostream &o, const Use &u, int64_t base)
{
	for (const Ranges *r : { &u.read, &u.write }) {
		o << (r == &u.read ? ",\"read\":[" : ",\"write\":[");
		const char *sep = "";
		for (auto [lo, hi] : r->v) {
			o << sep << '[' << lo - base << ',' << hi - base << ']';
			sep = ",";
		}
		o << ']';
	}
}

class Footprint : public Plugin
{
      public:
	using Plugin::Plugin;
	bool isThreadSafe() const override
	{
		return true;
	}

	void kernelBegin(const KernelInvocation *launch) override
	{
		args.clear();
		allocations.clear();
		groups.clear();
		const Kernel *k = launch->getKernel();
		const Memory *mem = m_context->getGlobalMemory();
		for (auto it = k->values_begin(); it != k->values_end(); ++it) {
			auto *a = llvm::dyn_cast<llvm::Argument>(it->first);
			if (!a)
				continue;
			unsigned i = a->getArgNo(), space = k->getArgumentAddressQualifier(i);
			if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL && space != CL_KERNEL_ARG_ADDRESS_CONSTANT)
				continue;
			if (k->getArgumentAccessQualifier(i) != CL_KERNEL_ARG_ACCESS_NONE)
				continue; // image or pipe
			size_t address = it->second.getPointer(), id = mem->extractBuffer(address),
			       slot = find(id);
			if (slot == allocations.size()) {
				const Memory::Buffer *b = id ? mem->getBuffer(address) : nullptr;
				allocations.push_back({ id, b ? int64_t(b->size) : 0 });
			}
			args.push_back({ i, k->getArgumentName(i).str(), slot,
			                 int64_t(mem->extractOffset(address)) });
		}
		std::sort(args.begin(), args.end(), [](auto &a, auto &b) { return a.index < b.index; });
	}

	// getGroupIndex() is not unique in 2-D launches, so groups are told apart by getGroupID().
	void workGroupBegin(const WorkGroup *g) override
	{
		current = Group{ g->getGroupID(), std::vector<Use>(allocations.size()) };
	}
	void workGroupComplete(const WorkGroup *) override
	{
		for (Use &u : current.use)
			for (Ranges *r : { &u.read, &u.write }) {
				r->merge();
				r->v.shrink_to_fit();
			}
		std::lock_guard<std::mutex> hold(lock);
		groups.push_back(std::move(current));
	}

	// The WorkGroup overloads report async_work_group_copy.
	void memoryLoad(const Memory *m, const WorkItem *, size_t a, size_t n) override
	{
		note(m, a, n, false);
	}
	void memoryLoad(const Memory *m, const WorkGroup *, size_t a, size_t n) override
	{
		note(m, a, n, false);
	}
	void memoryStore(const Memory *m, const WorkItem *, size_t a, size_t n, const uint8_t *) override
	{
		note(m, a, n, true);
	}
	void memoryStore(const Memory *m, const WorkGroup *, size_t a, size_t n, const uint8_t *) override
	{
		note(m, a, n, true);
	}
	void memoryAtomicLoad(const Memory *m, const WorkItem *, AtomicOp, size_t a, size_t n) override
	{
		note(m, a, n, false, true);
	}
	void memoryAtomicStore(const Memory *m, const WorkItem *, AtomicOp, size_t a, size_t n) override
	{
		note(m, a, n, true, true);
	}

	void kernelEnd(const KernelInvocation *launch) override
	{
		std::sort(groups.begin(), groups.end(), [](const Group &a, const Group &b) {
			return std::tie(a.id.z, a.id.y, a.id.x) < std::tie(b.id.z, b.id.y, b.id.x);
		});
		std::vector<Use> total(allocations.size());
		std::vector<bool> clash(allocations.size());
		size_t stray = 0;
		for (const Group &g : groups)
			stray += g.stray;
		for (size_t s = 0; s < total.size(); s++) {
			for (const Group &g : groups) {
				total[s].read.add(g.use[s].read);
				total[s].write.add(g.use[s].write);
				total[s].atomic |= g.use[s].atomic;
			}
			total[s].read.merge();
			total[s].write.merge();
			clash[s] = !total[s].write.v.empty() && conflicts(s);
		}

		std::ostringstream o;
		o.imbue(std::locale::classic());
		o << "{\"kernel\":\"" << launch->getKernel()->getName()
		  << "\",\"dim\":" << launch->getWorkDim();
		o << ",\"offset\":" << triple(launch->getGlobalOffset());
		o << ",\"global\":" << triple(launch->getGlobalSize());
		o << ",\"local\":" << triple(launch->getLocalSize());
		o << ",\"conflict\":" << flag(std::count(clash.begin(), clash.end(), true))
		  << ",\"stray\":" << stray << ",\"args\":[";
		for (const Arg &a : args) {
			const Use &u = total[a.slot];
			bool outside = false;
			for (const Ranges *r : { &u.read, &u.write })
				outside |= !r->v.empty() && r->v.back().second > allocations[a.slot].size;
			o << (&a == &args[0] ? "" : ",") << "{\"index\":" << a.index << ",\"name\":\""
			  << a.name << "\",\"buffer\":" << a.slot << ",\"base\":" << a.base;
			print(o, u, a.base);
			o << ",\"atomic\":" << flag(u.atomic) << ",\"conflict\":" << flag(clash[a.slot])
			  << ",\"out_of_bounds\":" << flag(outside) << '}';
		}
		o << ']';
		const char *perGroup = getenv("FOOTPRINT_GROUPS");
		if (perGroup && *perGroup == '1') {
			o << ",\"groups\":[";
			for (const Group &g : groups) {
				o << (&g == &groups[0] ? "" : ",") << "{\"id\":" << triple(g.id);
				o << ",\"args\":[";
				for (const Arg &a : args) {
					o << (&a == &args[0] ? "" : ",") << "{\"index\":" << a.index;
					print(o, g.use[a.slot], a.base);
					o << '}';
				}
				o << "]}";
			}
			o << ']';
		}
		o << "}\n";

		const char *path = getenv("FOOTPRINT_OUT");
		FILE *f = path ? fopen(path, "a") : stderr;
		if (!f || fputs(o.str().c_str(), f) < 0 || (path && fclose(f))) {
			perror("footprint: cannot write the record");
			abort(); // a missing record must not look like a passed test
		}
	}

      private:
	std::vector<Arg> args;
	std::vector<Allocation> allocations;
	std::vector<Group> groups;
	std::mutex lock;

	size_t find(size_t id) const
	{
		size_t s = 0;
		while (s < allocations.size() && allocations[s].id != id)
			s++;
		return s;
	}

	void note(const Memory *m, size_t address, size_t size, bool write, bool atomic = false)
	{
		if (m->getAddressSpace() != AddrSpaceGlobal || !size)
			return; // __constant lives here too
		size_t s = find(m->extractBuffer(address));
		if (s == allocations.size()) {
			current.stray++;
			return;
		}
		int64_t lo = m->extractOffset(address);
		Use &u = current.use[s];
		(write ? u.write : u.read).add(lo, lo + int64_t(size));
		u.atomic |= atomic;
	}

	// Sweep over the bytes: a conflict is a written byte that two or more groups touch.
	bool conflicts(size_t s) const
	{
		struct Edge {
			int64_t at;
			int touch, write;
		};
		std::vector<Edge> edges;
		for (const Group &g : groups) {
			Ranges touched = g.use[s].read;
			touched.add(g.use[s].write);
			touched.merge();
			for (auto [lo, hi] : touched.v) {
				edges.push_back({ lo, 1, 0 });
				edges.push_back({ hi, -1, 0 });
			}
			for (auto [lo, hi] : g.use[s].write.v) {
				edges.push_back({ lo, 0, 1 });
				edges.push_back({ hi, 0, -1 });
			}
		}
		std::sort(edges.begin(), edges.end(), [](auto &a, auto &b) { return a.at < b.at; });
		int64_t touching = 0, writing = 0;
		for (size_t i = 0; i + 1 < edges.size(); i++) {
			touching += edges[i].touch;
			writing += edges[i].write;
			if (edges[i + 1].at > edges[i].at && writing > 0 && touching > 1)
				return true;
		}
		return false;
	}
};

// Oclgrind calls the two entry points once per cl_context.
std::mutex instancesLock;
auto &instances =
	*new std::map<Context *, Footprint *>; // never freed: contexts may outlive static destructors
} // namespace

extern "C" void initializePlugins(Context *context)
{
	std::lock_guard<std::mutex> hold(instancesLock);
	context->registerPlugin(instances[context] = new Footprint(context));
}

extern "C" void releasePlugins(Context *context)
{
	std::lock_guard<std::mutex> hold(instancesLock);
	auto it = instances.find(context);
	if (it == instances.end())
		return;
	context->unregisterPlugin(it->second);
	delete it->second;
	instances.erase(it);
}
