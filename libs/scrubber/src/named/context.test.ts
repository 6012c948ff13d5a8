import { describe, expect, it } from '@jest/globals';
import { Scrubber } from '../index.ts';
import { alphanumeric, base64, hex } from '../testing/made-up.ts';

const scrubber = new Scrubber();

function expectCaught(setting: string, secrets: string[]) {
  for (const secret of secrets) {
    expect(scrubber.text(setting.replace('§', () => secret)).text).toBe(
      setting.replace('§', '[REDACTED]'),
    );
  }
}

describe('secrets that their context gives away', () => {
  it.each([
    'DB_PASSWORD=§\nDB_HOST=db',
    'export JWT_SECRET="§"',
    'PGPASSWORD=§ psql -h db',
    'environment:\n  - MYSQL_ROOT_PASSWORD=§\n',
    'ENV ADMIN_PASSWORD §',
    '[database]\npassword = §\nport = 5432',
    'spring.datasource.password=§',
    'database:\n  password: §\n  port: 5432',
    'database:\r\n  password: § # rotate\r\n',
    'password: |\n  §\nport: 1',
    'password:\n  §\n',
    '{"password":\n\t"§", "port": 1}',
    'config.yml:3:  password: §',
    'psql "host=db password=§"',
    '- name: DB_PASSWORD\n  value: §',
    '{"name":"DB_PASSWORD","value":"§"}',
    '{"user":"ada","password":"§"}',
    '"{\\"clientSecret\\":\\"§\\"}"',
    "['password' => '§']",
    "define('DB_PASSWORD', '§');",
    'const dbPassword: string = "§";',
    '<password>§</password>',
    '<add key="SmtpPassword" value="§"/>',
    'level=info user=ada password=§ status=ok',
    'postgres://ada:§@db:5432/app',
    'redis://:§@cache',
    'ada:§@tcp(db:3306)/app',
    'https://example.com/login?user=ada&password=§&next=1',
    'Server=db;User Id=sa;Password=§;Encrypt=true',
    'db:5432:app:ada:§',
    'machine example.com login ada password §',
    'tool --password § --verbose',
    'tool --client-secret=§ run',
    '["tool", "--password", "§"]',
    'mysql -u root -p§ app',
    'curl -s -u ada:§ https://example.com',
    'docker login -u ada -p § registry',
    'sshpass -p § ssh host',
    "CREATE ROLE ada WITH PASSWORD '§';",
    "CREATE USER ada IDENTIFIED BY '§';",
  ])('catches any password in %j', (setting) => {
    const generated = Array.from({ length: 20 }, () => alphanumeric(20));
    expectCaught(setting, [
      'hunter2',
      'swordfish',
      'S3cr3t!pass',
      'p@ssW0rd',
      'Winter-2031',
      hex(32),
      ...generated,
    ]);
  });

  it.each([
    'Authorization: Bearer §',
    'curl -H "Authorization: Token §" https://example.com',
    "curl -H 'X-Api-Key: §'",
    '{"Proxy-Authorization": "Basic §"}',
    'sent Bearer § upstream',
    'Set-Cookie: sid=§; Path=/; HttpOnly',
    'Cookie: theme=dark; session=§',
    'aws_secret_access_key = §',
    'AWS Secret Access Key: §',
    'MISTRAL_KEY=§',
    'SECRET_KEY_BASE=§',
    'GITHUB_TOKEN_CI=§',
    'token: §',
    '{"api_keys": ["§"]}',
    '//registry.example/:_authToken=§',
    'AccountName=a;AccountKey=§;EndpointSuffix=b',
    'https://example.com/a?sv=1&sig=§',
    'https://example.com/a?key=§',
    'The API key is §.',
    'apiVersion: v1\ndata:\n  anything: §\nkind: Secret\n',
    'kind: Secret\nmetadata:\n  name: a\nstringData:\n  anything: "§"\n',
  ])('catches a generated value in %j', (setting) => {
    const makers = [() => alphanumeric(32), () => hex(40), () => base64(30), () => base64(200)];
    expectCaught(
      setting,
      makers.flatMap((make) => Array.from({ length: 20 }, make)),
    );
  });

  it.each([
    '{"api_keys":["§","§","§"],"name":"production1"}',
    '{\n  "api_keys": [\n    "§",\n    "§"\n  ]\n}',
    'api_keys:\n  - §\n  - §\nhosts:\n  - production1\n',
  ])('catches every item of the list in %j', (list) => {
    const { text } = scrubber.text(list.replaceAll('§', () => alphanumeric(24)));
    expect(text).toBe(list.replaceAll('§', '[REDACTED]'));
  });

  it('reads passwords with spaces, quotes and other awkward characters to their end', () => {
    expectCaught('password: §\n', ['correct horse battery staple', 'a#b$c%d^1', 'пароль123']);
    expectCaught('{"password": "§"}', ['two words', 'say \\"hi\\"1', '$ecr3t', '!@#$%^&*']);
    expectCaught('DB_PASSWORD=§\n', ['x(9]k;Lq,2', 'my.pass.2031', '*Zq81{a', 'password']);
    expectCaught('amqp://ada:§@mq/vhost', ['a/b+c=', 'p%40ss', 'a:b#c?d']);
    expectCaught('{"auth": "§"}', [btoa('ada:pass')]);
  });
});

describe('text that only mentions secrets', () => {
  it.each([
    'token = lexer.next()',
    'self.password = password',
    'connect(user=user, password=password)',
    '    password=db_password,',
    'password = os.environ["DB_PASSWORD"]',
    'const apiKey = process.env.API_KEY;',
    'creds = base64.b64encode(user_pass.encode())',
    'interface Login { password: string; token?: Token; secret: Uint8Array }',
    'def login(password: str, token: Optional[str] = None):',
    'if (password === other) return;',
    'url = "https://h/?token=" + token + "&a=1"',
    'headers = {"Authorization": f"Bearer {token}"}',
    'Authorization: Bearer <token>',
    'curl -H "Authorization: Bearer $TOKEN"',
    'API_KEY=${API_KEY:-}\nPASSWORD=\nNEXT=1',
    'token: ${{ secrets.GITHUB_TOKEN }}',
    'OPENAI_API_KEY=your-key-here',
    'password_file: /run/secrets/db\nsecretName: tls-2031\nmax_tokens: 4096',
    '{"password": "Password", "token": "identifier", "key": "Enter"}',
    `{"next_page_token": "${alphanumeric(40)}", "public_key": "${base64(32)}"}`,
    `{"session_key": "${hex(32)}", "idempotency_key": "${hex(32)}"}`,
    '    password: the password to log in with',
    'Enter your password: ',
    'password:\n  type: string\n',
    'if not password:\n    return\n',
    'if token:\n    self.advance()\n',
    'PWD=/home/ada\nOLDPWD=/tmp',
    'proxy_pass http://backend:8080;',
    '--- PASS: TestLogin (0.01s)',
    'http://localhost:3000/@scope/name ssh://git@example.com:22/a',
    'docker login --password-stdin registry',
    'mysql -u root -p app',
    'kind: ConfigMap\ndata:\n  mode: fast\n',
    'Bearer authentication and Basic configuration',
  ])('leaves %j', (text) => {
    expect(scrubber.text(text)).toEqual({ text, redactions: 0 });
  });
});
