//! Random lines of Lua, from grammars.
//!
//! A rule is a line `name = choice | choice`, and a further line of the same name adds choices.
//! `<name>` stands for a rule, and `<name*>` for it up to five times. A line of Lua is a `<line>`.

use std::collections::HashMap;

use fastrand::Rng;

pub type Grammar = &'static str;

/// Deeper than this, a rule takes its first choice, which must not lead back to the rule.
const MAX_RULE_DEPTH: u32 = 7;

const VALUES: Grammar = r"
any = nil | false | true | 0 | 2 | -1 | 2.0 | 1.5 | '' | '2' | '0x2' | 'a' | {} | type
small = 0 | 1 | 1 | 2 | 2 | 3 | 4 | 5 | 7 | -1 | -2 | -9
int = <small> | <small> | <small> | <small> | <small> | <any>
wide = <int> | <int> | <int> | <int> | math.maxinteger | math.mininteger
char = a | a | a | b | B | 1 | . | ( | ) | ] | - | % | ^ | \x00 | \x20 | \n | \u{e9} | \xff
text = '<char*><char*>' | '<char*><char*>' | '<char*><char*>' | '<char*>' | 12.5 | <any>
ints = <> | , <wide> | , <wide>, <wide>
anys = <> | <any> | <any>, <any> | <any>, <any>, <any>
";

pub const PATTERNS: Grammar = r"
line = return string.find(<text>, <pattern><ints>) | return string.match(<text>, <pattern><ints>)
line = note_steps(string.gmatch(<text>, <pattern><ints>)) | return string.<function>(<anys>)
line = return string.gsub(<text>, <pattern>, <replacement><ints>)
line = return string.gsub(<text>, <pattern>, <replacement>)
function = find | match | gmatch | gsub
pattern = '<item*>' | '<item><item>' | '^<item*>' | '<item>$' | '<junk*>' | <text>
item = <class> | <class><repeat> | <class><repeat> | (<item*>) | () | %b() | %f[%a] | %1 | <junk>
class = a | b | . | %a | %W | %d | %s | %p | %z | %. | [a-b] | [^a] | []] | [%]-] | [<junk*>]
repeat = * | + | - | ?
junk = <char> | [ | $ | %b | %f | %0 | %2 | <repeat>
replacement = '<piece*>' | note | spy {a = 1, b = false, B = {}, 'x'} | <any>
replacement = function() return <any> end | function() error(<any>) end
piece = x | x | %0 | %1 | %1 | %2 | %% | %
";

pub const STRINGS: Grammar = r"
line = return string.format('<spec><spec>', <value>, <value>) | return string.format('<spec>', <value>)
line = return string.format('<spec*>', <value>) | return string.format('%-8p', <plain>)
line = return string.rep(<text>, <int>) | return string.rep(<text>, <int>, <text>)
line = return <ranged>(<text><ints>) | return <function>(<anys>) | return tostring(<object>)
line = return tonumber(<text><ints>) | return string.packsize('<layout*>')
line = return string.pack('<layout><layout>', <value>, <value>)
line = return string.unpack('<layout*>', <text><ints>) | return <ranged>(string.rep('a\u{e9}', 30)<ints>)
ranged = string.byte | string.sub | utf8.len | utf8.offset | utf8.codepoint
function = <ranged> | string.rep | string.format | string.upper | string.lower | string.reverse
function = string.pack | string.unpack | string.packsize | tostring | tonumber | utf8.char
spec = %<flags><conversion> | %<conversion> | %s | %% | x
flags = - | 5 | -5 | 05 | .2 | + | # | 100 | \x20
conversion = d | s | s | q | x | c | f | g | i | y | % | <>
value = <plain> | <plain> | <text> | setmetatable({}, {__tostring = function() return <any> end})
plain = nil | true | 3 | 65 | 2.0 | -1.5
object = <value> | {} | setmetatable({}, {__name = <any>}) | coroutine.running()
layout = b | i2 | z | s1 | c2 | x | d | ! | y
";

pub const TABLES: Grammar = r"
line = local t = <list> note(pcall(table.<edit>)) note_items(t)
line = local t = <list> note(pcall(table.<edit>)) note_items(t) | return table.<function>(<anys>)
line = return table.concat(<list>, <text><ints>) | return table.concat(<list>)
line = return table.unpack(<list>) | return table.unpack(<list>, <int>, <int>)
line = local t = <sortable> note(table.sort(t<order>)) note_items(t) | table.sort({<any>}, <any>)
line = note_walk(pairs(<map>)) | note_walk(next, <map>) | return pairs(<map>) == next
line = return next({}, <any>) | return next({<any>}) | return next(<any>) | return pairs(<anys>)
line = return setmetatable(<anys>) | return setmetatable(<map>, <any>)
function = insert | remove | concat | move | unpack | sort
edit = insert, t, <any> | insert, t, <wide>, <any> | insert, t<ints>, 0 | remove, t<ints>
edit = move, t, <int>, <int>, <wide> | move, t, <int>, <int>, <int>, <list> | move, {1}, 1, 2, 3, t
edit = move, t, math.mininteger, <small> * 0, <int>
list = <items> | <items> | spy(<items>) | <any>
list = setmetatable(<items>, {__len = function() return <length> end})
length = 0 | 2 | 6 | 2.0 | '2' | 1.5 | nil
items = {} | {'a'} | {1, 2, 3} | {'a', 2.5, 'c', 4, 'e'} | {1, {}, false}
sortable = {<number*>} | {<number*><number*>} | {<word*>} | setmetatable({<number*>}, {})
number = <small>, | <small>, | <small>.5,
word = '<char*>',
order = <> | , nil | , function(a, b) return a > b end
map = {<entry*>} | {<entry*>} | setmetatable({<entry*>}, {__index = {1}, __metatable = <any>})
map = setmetatable({}, {__pairs = function() return next, {<entry*>}, nil, 4 end})
entry = [<small>] = <small>, | ['<char*>'] = 1, | [<small>.5] = false, | [false] = 1, | [true] = 'a',
";

pub const MATH: Grammar = r"
line = return math.<function>(<number>) | return math.<function>(<number>, <number>)
line = return math.<function>(<anys>) | note(math.randomseed(<wide> // 1 ~ 0<ints>)) <draw*>
line = math.randomseed(<small>) <draw*> | return math.randomseed(nil) | return math.randomseed('a')
function = sin | cos | tan | asin | acos | atan | exp | log | pow
number = <small> | <small>.25 | 0.5 | -0.0 | 10 | 1 / 0 | 0 / 0 | '0.5' | <any>
draw = note(math.random()); | note(pcall(math.random<ints>)); | note(math.random(1000));
draw = note(pcall(math.random, 1, 2, 3));
";

pub const CONTROL_FLOW: Grammar = r"
line = <block> | local co = coroutine.create(<yielder>) <resume*> <resume*>
line = local f = coroutine.wrap(<yielder>) note(pcall(f, <any>)) note(pcall(f)) note(pcall(f)) f()
line = return <library>(<anys>) | return pcall(<library>, <any>)
library = pcall | coroutine.create | coroutine.wrap | coroutine.resume | coroutine.close
library = coroutine.status | coroutine.isyieldable | coroutine.yield | assert | error
block = <statement> | <statement> <statement> | <statement> return <anys>
statement = note(<anys>); | error(<any>); | error('x', <level>); | note(#(<any>) + 1); | note(pcall(<body>, <any>));
statement = note(xpcall(<body>, <handler>, <any>)); | do local c <close> = closer(<body>) <block> end;
statement = note(coroutine.isyieldable(), select(2, coroutine.running())); | note(coroutine.wrap(<yielder>)());
statement = string.find('a', '[a'); | note(pcall(coroutine.close, (coroutine.running())));
statement = note(coroutine.resume((coroutine.running())));
level = 0 | 1 | 2
body = note | function(...) note(...) <block> end | function() <block> end
handler = note | function(e) note(e) return <anys> end | <any> or note
handler = function(e) if e ~= 'again' then error('again', 0) end return 1 end
yielder = note | function(...) note(...) <step*> <block> end | function() <step> <step> end
step = note(coroutine.yield(<anys>)); | note(pcall(coroutine.yield, <any>)); | <statement>
step = local c <close> = closer(<body>); | note(pcall(string.gsub, 'a', 'a', coroutine.yield));
resume = note(coroutine.resume(co, <any>)); | note(coroutine.resume(co)); | note(coroutine.close(co));
resume = note(coroutine.status(co), coroutine.isyieldable(co));
";

pub fn generate(grammar: Grammar, seed: u64, count: usize) -> Vec<String> {
    let mut rules = Rules::from([("", vec![""])]);
    for (name, choices) in VALUES.lines().chain(grammar.lines()).filter_map(|l| l.split_once(" = "))
    {
        rules.entry(name).or_default().extend(choices.split(" | "));
    }
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| expand(&rules, &mut rng, "<line>", 0)).collect()
}

type Rules = HashMap<&'static str, Vec<&'static str>>;

/// What is in angle brackets and names no rule stays as it is, as Lua's `<close>` must.
fn expand(rules: &Rules, rng: &mut Rng, template: &str, depth: u32) -> String {
    let mut pieces = template.split('<');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('>').unwrap();
        let Some(choices) = rules.get(name.trim_end_matches('*')) else {
            text += &format!("<{piece}");
            continue;
        };
        for _ in 0..if name.ends_with('*') { rng.u32(..=5) } else { 1 } {
            let choice = if depth < MAX_RULE_DEPTH { rng.usize(..choices.len()) } else { 0 };
            text += &expand(rules, rng, choices[choice], depth + 1);
        }
        text += rest;
    }
    text
}
