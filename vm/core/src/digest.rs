//! The hash functions behind `lib/digest.rb`.

use sha2::digest::DynDigest;
use superrb_runtime::{ClassId, Encoding, Module, Native, NativeData, Result, Str, Tracer, Value, Vm};

struct State(Box<dyn DynDigest>);

impl NativeData for State {
    fn type_name() -> &'static str {
        "Digest::Base"
    }

    fn trace(&self, _: &mut Tracer) {}
}

type This = Native<State>;

fn allocate<T: DynDigest + Default + 'static>(vm: &Vm, class: Module) -> Value {
    *Native::new(vm, class, State(Box::new(T::default())))
}

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    let object = vm.class(ClassId::OBJECT);
    let digest = vm.define_module(object, "Digest");
    let base = vm.define_class(digest, "Base", vm.define_class(digest, "Class", object));
    vm.builtins_of(base)
        .method("update <<", update)
        .method("reset", |vm: &mut Vm, this: This| {
            this.get_mut(vm).0.reset();
            this
        })
        .method("digest_length", |vm: &mut Vm, this: This| this.get(vm).0.output_size())
        .private("finish", |vm: &mut Vm, this: This| {
            let sum = this.get_mut(vm).0.finalize_reset();
            Str::encoded(vm, &sum, Encoding::Binary)
        })
        .private("initialize_copy", |vm: &mut Vm, this: This, other: This| {
            this.get_mut(vm).0 = other.get(vm).0.box_clone()
        });
    let algorithm = |name, allocate| vm.builtins_of(vm.define_class(digest, name, base)).allocator(allocate);
    algorithm("MD5", allocate::<md5::Md5>);
    algorithm("SHA1", allocate::<sha1::Sha1>);
    algorithm("SHA256", allocate::<sha2::Sha256>);
    algorithm("SHA384", allocate::<sha2::Sha384>);
    algorithm("SHA512", allocate::<sha2::Sha512>);
    Ok(())
}

fn update(vm: &mut Vm, this: This, text: Str) -> This {
    let mut state = this.get(vm).0.box_clone();
    state.update(text.bytes(vm));
    this.get_mut(vm).0 = state;
    this
}
