//! Peephole rules. Each holds whatever the program redefines, so none touches an operator.

extern fn is_string(pool, literal: LiteralId) -> bool;
extern fn is_array(pool, literal: LiteralId) -> bool;
extern fn literal_range(pool, first: LiteralId, last: LiteralId, exclusive: bool) -> LiteralId;

// Values that nothing uses.

peephole unused_value:
    putnil | puttrue | putfalse | putself | putinteger | putfloat | putsymbol | dup | topn
        | getlocal | getouter | getdistant | getinstancevariable,
    pop => ;
peephole unused_literal:
    putobject(literal) | dupobject(literal), pop if is_string(pool, literal) || is_array(pool, literal) => ;
peephole unused_array: newarray(count), pop => adjuststack(count);
peephole unused_element:
    putnil | puttrue | putfalse | putself | putinteger | putfloat | putsymbol | getlocal | getouter,
    adjuststack(count) if count > 0 => adjuststack(count - 1);
peephole drop_nothing: adjuststack(0) => ;
peephole drop_one: adjuststack(1) => pop;

// Assignments.

peephole unused_local_copy: dup, setlocal(index), pop => setlocal(index);
peephole unused_outer_copy: dup, setouter(index), pop => setouter(index);
peephole unused_instance_copy: dup, setinstancevariable(name), pop => setinstancevariable(name);
peephole unused_global_copy: dup, setglobal(name), pop => setglobal(name);
peephole local_to_itself: getlocal(index), setlocal(index) => ;
peephole outer_to_itself: getouter(index), setouter(index) => ;
peephole distant_to_itself: getdistant(index, depth), setdistant(index, depth) => ;
peephole pair_taken_apart: newarray(2), expandpair => swap;

// Literals.

/// The ends are frozen, as in CRuby. A range of integers is a literal from the start.
peephole range_of_strings:
    putobject(first) | dupobject(first), putobject(last) | dupobject(last), newrange(exclusive)
    if is_string(pool, first) && is_string(pool, last) => putobject(literal_range(pool, first, last, exclusive));
peephole interpolated_literal:
    putobject(text) | dupobject(text), objtostring if is_string(pool, text) => putobject(text);
peephole interpolated_interpolation: concatstrings(count), objtostring => concatstrings(count);

// Splats. An array that was just made needs neither converting nor copying.

peephole splat_of_new_array: newarray(count), splatarray => newarray(count);
peephole splat_of_extended_array: pushtoarray(count), splatarray => pushtoarray(count);
peephole splat_of_concatenation: concattoarray, splatarray => concattoarray;
peephole splat_of_splat: splatarray(true), splatarray => splatarray(true);
peephole splat_of_copy: dupobject(array), splatarray(true) if is_array(pool, array) => dupobject(array);
peephole splat_only_read: dupobject(array), splatarray(false) if is_array(pool, array) => putobject(array);
peephole concatenated_copy:
    dupobject(array), concattoarray if is_array(pool, array) => putobject(array), concattoarray;
peephole concatenated_new_array: newarray(count), concattoarray => pushtoarray(count);
peephole concatenated_splat: splatarray, concattoarray => concattoarray;
peephole push_nothing: pushtoarray(0) => ;

// Jumps.

peephole jump_to_next: jump(_ -> next) => ;
peephole jump_to_jump: jump(_ -> jump(far)) => jump(far);
peephole jump_to_leave: jump(_ -> leave(below)) => leave(below);
peephole branch_to_next: branchif(_ -> next) | branchunless(_ -> next) | branchnil(_ -> next) => pop;
peephole if_to_jump: branchif(_ -> jump(far)) => branchif(far);
peephole unless_to_jump: branchunless(_ -> jump(far)) => branchunless(far);
peephole if_over_jump: branchif(_ -> next), jump(far) => branchunless(far);
peephole unless_over_jump: branchunless(_ -> next), jump(far) => branchif(far);
/// `a || b` or `a && b`, whose value is only tested.
peephole tested_or: dup, branchif(_ -> branchif(far)), pop => branchif(far);
peephole tested_and: dup, branchunless(_ -> branchunless(far)), pop => branchunless(far);

// Branches on constants.

peephole if_true: puttrue | putinteger | putfloat | putsymbol, branchif(target) => jump(target);
peephole unless_true: puttrue | putinteger | putfloat | putsymbol, branchunless => ;
peephole if_false: putfalse | putnil, branchif => ;
peephole unless_false: putfalse | putnil, branchunless(target) => jump(target);
peephole true_and: puttrue | putinteger | putfloat | putsymbol, dup, branchunless, pop => ;
peephole false_or: putfalse | putnil, dup, branchif, pop => ;
peephole nil_navigation: putnil, dup, branchnil(target) => putnil, jump(target);
