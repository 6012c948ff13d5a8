import { anyOf, inlineCode, rulesOf, runs, type ShellRule } from './shell-rule.ts';

export const codeInjection: ShellRule[] = rulesOf('code_injection', [
  {
    reason: 'This evaluates text that is known only when it runs. Write the commands out instead.',
    matches: anyOf(
      ({ hazard }) => hazard === 'computed_code',
      inlineCode(/\b(system|popen|execSync)\((input\(|sys\.(argv|stdin)|process\.argv)/),
      inlineCode(/(?<![.\w])(eval|exec) ?\((?!\s{0,8}"\d+"\s{0,8}\))/, 'python'),
      inlineCode(/(?<![.\w])(eval|Function) ?\((?!\s{0,8}"\d+"\s{0,8}\))/, 'node'),
      inlineCode(/\.runIn(This|New)?Context\((?!"\d+")/, 'node'),
      inlineCode(/\b(pickle|marshal)\.loads?\((sys\.stdin|base64)/, 'python'),
      inlineCode(/\beval\b ?(?![ {]|\(?"\d+")/, 'perl'),
      inlineCode(/\beval\b ?(?! |\(?"\d+")/, 'ruby'),
      inlineCode(/\beval ?\((?!"\d+")/, 'php'),
    ),
    blocks: [
      'eval "$INPUT"',
      'eval $(cat commands.txt)',
      'python3 -c "$(cat snippet)"',
      `python3 -c 'exec(input())'`,
      `node -e 'eval(process.argv[1])'`,
    ],
    allows: [
      'eval "ls -l"',
      'exec node server.js',
      'python3 eval.py',
      `python3 -c 'model.eval(); print("eval(x)")'`,
      `node -e '/a/.exec(process.argv[1])'`,
    ],
  },
  {
    reason: 'This runs code that was encoded. Write the commands out in plain text.',
    bindsTemplates: true,
    matches: anyOf(
      ({ hazard }) => hazard === 'decoded_code',
      inlineCode(
        /\b(system|popen|exec\w*|passthru)\([^;\n]{0,60}\b(b64decode|base64_decode|decode_base64|decode64|fromhex|atob|pack)\(/,
      ),
      runs('pwsh powershell', (_, { args }) => args.some((word) => /^-e(c|nc\w*)?$/i.test(word))),
    ),
    blocks: [
      'echo bHM= | base64 -d | sh',
      'eval "$(echo 6c73 | xxd -r -p)"',
      '$(echo sl | rev)',
      `php -r 'system(base64_decode("bHM="));'`,
      'pwsh -enc bABzAA==',
    ],
    allows: ['echo bHM= | base64 -d', 'base64 -d logo.txt > logo.png'],
  },
  {
    reason: 'This loads native code into a running program. Run the program itself instead.',
    matches: anyOf(
      runs('enable', (options) => options.has('-f')),
      runs('gdb lldb', (options) => options.has('-p --pid')),
      ({ program }) => /^ld(-[\w.-]+)?\.so(\.\d+)?$/.test(program),
    ),
    blocks: ['enable -f ./module.so name', 'gdb -p 1', '/lib64/ld-linux-x86-64.so.2 ./program'],
    allows: ['ld -o program main.o', 'ldd ./program'],
  },
]);
